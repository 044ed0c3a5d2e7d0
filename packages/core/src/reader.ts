import type { Bounds } from './bounds.ts';
import type { Entry, Page, Session, SessionPage, SessionRef, View } from './model.ts';
import type { Source } from './source.ts';

/** What every reader's factory takes. */
export interface ReaderOptions {
  /** Where to look instead of the user's home. With `home` set, `env` defaults to `{}`. */
  home?: string;
  env?: Record<string, string | undefined>;
  /** Store locations, in order of preference, instead of the provider's defaults. */
  roots?: string[];
  bounds?: Partial<Bounds>;
  /** Exports readable reasoning. Signatures and encrypted content stay hidden. */
  reasoning?: boolean;
}

/** A call that can be cancelled. It then rejects with the signal's reason. */
export interface Abortable {
  signal?: AbortSignal;
}

/** A call that answers one page at a time. */
export interface Paged extends Abortable {
  limit?: number;
  cursor?: string | null;
}

/** Which sessions to list. */
export interface SessionFilter {
  /** Only sessions of this directory. */
  cwd?: string;
  /** With `cwd`: those of the directories below it too. */
  descendants?: boolean;
  /** Subagents' sessions too. */
  subagents?: boolean;
}

/** Which text to read. */
export interface TextRequest extends Abortable {
  /** An entry's id, or a search hit's anchor, which is quicker to reach. */
  entry: string;
  /** The id of one of its calls, to read that call's output. */
  tool?: string;
  /** In UTF-16 units: the length of what is already held, or the last piece's `next`. Default 0. */
  offset?: number;
}

/** At most `textBytes` of a text. */
export interface TextPiece {
  text: string;
  /** The offset of the next piece, or null after the last. */
  next: number | null;
  /** The whole text's length, in UTF-16 units. */
  length: number;
  /** Set where the agent stored only part of the text, so that even the last piece does not complete it. */
  partial?: true;
}

/** Reads one agent's store. It never writes to it. */
export interface Reader {
  readonly provider: string;
  /** Most recently updated first, archived ones included. `limit` defaults to 50. */
  sessions(options?: SessionFilter & Paged): Promise<SessionPage>;
  /** What is known about one session, without reading its conversation. */
  session(ref: SessionRef, options?: Abortable): Promise<Session>;
  /**
   * The newest page, or the one that `cursor` names, or a window `around` an entry's id or a search hit's anchor.
   * `limit` defaults to 80.
   */
  page(ref: SessionRef, options?: { view?: View; around?: string } & Paged): Promise<Page>;
  /** The whole session, in memory that does not grow with its bytes. `order` defaults to `oldest`. */
  entries(ref: SessionRef, options?: { view?: View; order?: 'oldest' | 'newest' } & Abortable): AsyncIterable<Entry>;
  /** A piece of an entry's text, or of a call's output, as it was before clipping. */
  text(ref: SessionRef, options: TextRequest): Promise<TextPiece>;
  /** What the feed and the other packages build on. */
  readonly source: Source;
  /** Releases what the reader holds open. A later call opens it again. */
  close(): void;
}
