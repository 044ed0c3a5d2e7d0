import type { Abortable, Reader, Session, SessionFilter, SessionRef, View } from '@turntail/core';
import type { Fence } from './detect/fence.ts';
import type { FeedLimits } from './limits.ts';
import type { SessionsUpdate } from './protocol/sessions-update.ts';
import type { Update } from './protocol/update.ts';

/** What `createFeed` takes. */
export interface FeedOptions {
  /** How often each followed session and list is checked. Default 250. */
  intervalMs?: number;
  /**
   * Checks at once on a file event. On Linux, events also replace the checks of an idle session.
   * Default true, except on Windows, where a watch stops an agent from renaming the folders above it.
   */
  watch?: boolean;
  /** The fence of every subscription that has none of its own. */
  fence?: Fence;
  limits?: Partial<FeedLimits>;
}

/** What `Feed.subscribe` takes. Aborting the signal closes the subscription, and iteration rejects with its reason. */
export interface SubscribeOptions extends Abortable {
  view?: View;
  /** The size of the first page, and of each older one. Default 80. */
  limit?: number;
  /** The revision of the last update that was applied. If the changes since then are gone, the first update is a reset. */
  since?: string;
  /** Asked before and after each read. Subscriptions share their reads only if they pass the same function. */
  fence?: Fence;
}

/** What `Feed.sessions` takes. Aborting the signal closes the list, and iteration rejects with its reason. */
export interface SessionsOptions extends SessionFilter, Abortable {
  /** How many of the most recently updated sessions the list holds. Default 50. */
  limit?: number;
  /** A session that it refuses is left out before the list is cut to `limit`. It is asked again at each change. */
  filter?(session: Session): boolean | Promise<boolean>;
}

/** A stream of one session's updates. Leaving a `for await` over it closes it. */
export interface Subscription extends AsyncIterable<Update> {
  /** Resolves once the first updates are queued, or nothing has been missed after `since`, or it is closed. */
  readonly ready: Promise<void>;
  /** Asks for the page before the oldest entry delivered so far. Later edits to its entries arrive as changes. */
  older(): Promise<void>;
  close(): void;
}

/** A stream of a session list's updates. Leaving a `for await` over it closes it. */
export interface SessionsSubscription extends AsyncIterable<SessionsUpdate> {
  /** Lengthens the list by `limit` more sessions, which come as a `change`. It resolves once that is queued. */
  older(): Promise<void>;
  close(): void;
}

/** Follows any number of sessions on one timer. Past a limit, its methods throw `limit_reached`. */
export interface Feed {
  /** Follows one session or, for `{ cwd }`, whichever is the directory's current one. */
  subscribe(reader: Reader, ref: SessionRef, options?: SubscribeOptions): Subscription;
  /** Follows the merged session list of some readers. With `latest`, it has their cards, and announces `events`. */
  sessions(readers: Reader | readonly Reader[], options?: SessionsOptions): SessionsSubscription;
  /** Ends every subscription. */
  close(): void;
}
