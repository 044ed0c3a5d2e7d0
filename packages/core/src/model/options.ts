import type { Bounds } from './bounds.ts';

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
  /** Lists the images of prompts and results, and lets `reader.image` give them. */
  images?: boolean;
  /**
   * Applied to every string that came from the store, apart from ids, while it is whole: before it is clipped, searched or
   * compared. So pages, `text`, titles, turns, the feed, search, traces, exports and HTTP all get it. If it throws, the
   * read fails.
   */
  redact?: Redact;
}

/** Gives a text with whatever must not be shown taken out. */
export type Redact = (text: string) => string;

/** A call that can be cancelled. It then rejects with the signal's reason. */
export interface Abortable {
  signal?: AbortSignal;
}

/** A call that answers one page at a time. */
export interface Paged extends Abortable {
  limit?: number;
  cursor?: string | null;
}
