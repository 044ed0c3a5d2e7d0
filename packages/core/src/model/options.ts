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
