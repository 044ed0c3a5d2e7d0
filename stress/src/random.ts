import { createHash } from 'node:crypto';

/** Choices that are the same for the same seed. */
export interface Random {
  /** A whole number from 0 to just below `end`. */
  below(end: number): number;
  /** One item of a list that is not empty. */
  pick<T>(items: readonly T[]): T;
}

/** Starts the sequence that these numbers name. */
export function seeded(...seed: number[]): Random {
  let state = createHash('sha1').update(`${seed}`).digest().readUInt32LE() || 1;
  // Marsaglia's xorshift. A hash for each draw would cost more than most cases do.
  function next(): number {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  }
  const below = (end: number) => Math.floor(next() * end);
  return { below, pick: <T>(items: readonly T[]) => items[below(items.length)] as T };
}
