// What a provider tells of the requests that its agent made to a model. These are apart from the entries, because much
// that was billed is in no entry, and much that is in an entry was billed to another session.
import type { Usage } from '../model/usage.ts';

/** Tokens, with the part of `cacheWrite` that is kept for an hour, which costs more. */
export interface BilledUsage extends Usage {
  cacheWrite1h?: number;
}

/** One request to a model. */
export interface BilledRequest {
  /**
   * The same in every copy of the request, and different for every other request in the store. Within a session, the one
   * with the most output tokens counts, so a record that is repeated or grows can be given each time.
   */
  key: string;
  /** When it was made, as epoch milliseconds or a date string. By default, when the session was last updated. */
  at?: number | string;
  model?: string;
  /** Left out, or all zeros, where the agent kept no counts for it. */
  usage?: BilledUsage;
  /** The cost in US dollars as the agent recorded it, without that of subagents. Agents write 0 for unknown, and so may this. */
  usd?: number;
  /**
   * The id of a session that it was, or may have been, copied from. If that session has the same key, the request counts
   * there. Otherwise it counts here.
   */
  copiedFrom?: string;
  /** Set if this is the sum of several requests, which the agent does not keep apart. */
  isTotal?: boolean;
  /** On a total: how many requests it covers, if that is known. */
  count?: number;
}

/** A session's requests, one at a time or, which is faster where there are very many, in arrays. */
export type BilledRequests = AsyncIterable<BilledRequest | BilledRequest[]>;
