// Requests are told apart by numbers, which take a small part of the memory of their keys.

/** With a table of at least this size, at most about one key in sixteen shares its bit by chance. */
const BYTES_PER_KEY = 2;

/**
 * 53 bits of two multiplicative hashes, since a digest from `node:crypto` costs more than reading the request did. Among a
 * million keys, the chance that any two share a hash is about 1 in 18,000.
 */
export function hashKey(key: string): number {
  let low = 0x811c9dc5 | 0;
  let high = 0x2545f491;
  for (let index = 0; index < key.length; index++) {
    const code = key.charCodeAt(index);
    low = Math.imul(low ^ code, 0x9e3779b1);
    high = Math.imul(high ^ code, 0x85ebca6b);
    low ^= low >>> 15;
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** The hashes that occur more than once. A table of bits rules out most, in far less memory than a set of all would take. */
export function repeatedKeys(lists: readonly { keys: Float64Array }[]): Set<number> {
  const count = lists.reduce((sum, { keys }) => sum + keys.length, 1);
  const bytes = 2 ** Math.ceil(Math.log2(count * BYTES_PER_KEY));
  const [taken, takenAgain] = [new Uint8Array(bytes), new Uint8Array(bytes)];
  for (const { keys } of lists) takeBits(keys, taken, takenAgain);
  const suspects: number[] = [];
  for (const { keys } of lists) addSuspects(keys, takenAgain, suspects);
  const sorted = new Float64Array(suspects).sort();
  return new Set(sorted.filter((key, index) => key === sorted[index - 1]));
}

const byteOf = (key: number, table: Uint8Array): number => (key >>> 3) & (table.length - 1);
const bitOf = (key: number): number => 1 << (key & 7);

// The two loops below run mostly before V8 has optimized them, when `for…of` would cost more than their bodies do.
function takeBits(keys: Float64Array, taken: Uint8Array, takenAgain: Uint8Array): void {
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] ?? 0;
    const byte = byteOf(key, taken);
    const bit = bitOf(key);
    takenAgain[byte] = (takenAgain[byte] ?? 0) | ((taken[byte] ?? 0) & bit);
    taken[byte] = (taken[byte] ?? 0) | bit;
  }
}

/** Adds the keys that share their bit with another. */
function addSuspects(keys: Float64Array, takenAgain: Uint8Array, suspects: number[]): void {
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] ?? 0;
    if ((takenAgain[byteOf(key, takenAgain)] ?? 0) & bitOf(key)) suspects.push(key);
  }
}
