import { type NumberRange, resolveNumbers } from './numbers.ts';

/** The limits that a reader keeps to. Sizes are UTF-8 bytes. */
export interface Bounds {
  /** Entries in a page. Default 200. */
  pageEntries: number;
  /** A page, as serialized. Default 2 MiB. */
  pageBytes: number;
  /**
   * An entry, as serialized, and at most half of `pageBytes`. Outputs go first, then inputs, diffs, reasoning, tools
   * and text. Default 512 KiB.
   */
  entryBytes: number;
  /** An entry's text, and its reasoning. Default 64 KiB. */
  textBytes: number;
  /** A call's input, as serialized. Default 16 KiB. */
  toolInputBytes: number;
  /** A call's output. Default 16 KiB. */
  toolOutputBytes: number;
  /** All of one call's diffs. Default 32 KiB. */
  diffBytes: number;
  /** An image that `reader.image` gives. Default 16 MiB. */
  imageBytes: number;
  /** How far from the end of a session its current plan is looked for. Default 8 MiB. */
  planBytes: number;
  /** How far from the end of a session its card's prompt is looked for. Default 2 MiB. */
  latestBytes: number;
  /** Calls in an entry. Default 64. */
  toolsPerEntry: number;
  /** Blocks of text, reasoning and calls read from one response. Default 128. */
  blocksPerEntry: number;
  /** Nesting in a call's input. Default 32. */
  jsonDepth: number;
  /** A larger record is skipped, with a diagnostic. Default 64 MiB. */
  recordBytes: number;
  /** A call that has read this much ends its page at the next point from which it can resume. Default 32 MiB. */
  scanBytes: number;
  /** May be `Infinity`. A subscription's `older` is not subject to it. Default 15 minutes. */
  cursorTtlMs: number;
}

const KIB = 1024;
const MIB = 1024 * KIB;

/** The bounds of a reader that was given none. */
export const DEFAULT_BOUNDS: Readonly<Bounds> = Object.freeze({
  pageEntries: 200,
  pageBytes: 2 * MIB,
  entryBytes: 512 * KIB,
  textBytes: 64 * KIB,
  toolInputBytes: 16 * KIB,
  toolOutputBytes: 16 * KIB,
  diffBytes: 32 * KIB,
  imageBytes: 16 * MIB,
  planBytes: 8 * MIB,
  latestBytes: 2 * MIB,
  toolsPerEntry: 64,
  blocksPerEntry: 128,
  jsonDepth: 32,
  recordBytes: 64 * MIB,
  scanBytes: 32 * MIB,
  cursorTtlMs: 15 * 60_000,
});

/** Deeper values overflow the stack in JSON.stringify. */
export const MAX_JSON_DEPTH = 1000;

/** The bounds that cannot be just any positive whole number. */
const RANGES: Partial<Record<keyof Bounds, NumberRange>> = {
  // A page must hold its cursor and an entry, an entry its id and marks, and an input the word `null`.
  pageBytes: { min: KIB, max: 256 * MIB },
  entryBytes: { min: 256, max: 128 * MIB },
  toolInputBytes: { min: 4, max: 128 * MIB },
  jsonDepth: { max: MAX_JSON_DEPTH },
  // A longer record does not fit a string.
  recordBytes: { max: 500 * MIB },
  cursorTtlMs: { max: Infinity },
};

/** Checks a host's bounds and fills in the defaults. */
export function resolveBounds(given?: Partial<Bounds>): Bounds {
  const bounds = resolveNumbers(
    'bound',
    DEFAULT_BOUNDS,
    given,
    (name) => RANGES[name] ?? { max: Number.MAX_SAFE_INTEGER },
  );
  bounds.entryBytes = Math.min(bounds.entryBytes, Math.floor(bounds.pageBytes / 2));
  return Object.freeze(bounds);
}
