import type { Random } from '../random.ts';

const FRAGMENTS = ['\n', '\r\n', '\0\0\0\0', '{', '}', '"', '\\', '\xff\xff\xff\xff\xff', '\xef\xbb\xbf', '\xff\xfe'];

/** Overwrites, cuts, repeats or truncates a few stretches. */
export function mutateBytes(original: Buffer, random: Random): Buffer {
  let bytes = original;
  for (let count = 1 + random.below(4); count > 0; count--) {
    // Headers hold most of a binary format's lengths and flags.
    const at = random.below(random.below(4) ? bytes.length : Math.min(bytes.length, 100));
    const from = random.below(bytes.length);
    const middle = random.pick([
      Buffer.alloc(0),
      Buffer.from([random.below(256)]),
      Buffer.from(random.pick(FRAGMENTS), 'latin1'),
      bytes.subarray(from, from + random.below(3000)),
    ]);
    const removed = random.pick([middle.length, middle.length, middle.length, 0, random.below(200), Infinity]);
    bytes = Buffer.concat([bytes.subarray(0, at), middle, bytes.subarray(at + removed)]);
  }
  return bytes;
}
