// Finds a word in raw bytes with WebAssembly's vector instructions. JavaScript's best, a regular expression, reads about
// 1 GiB a second.
import { instantiate } from '@turntail/core/internal';
import { FINDER_CODE } from './finder-code.ts';

/** Where finder.wat expects the bytes, and how many zeros after them. */
const BYTES_AT = 256;
const PADDING = 272;
const PAGE_BYTES = 64 * 1024;

/** The bits that all spellings of a word share: a mask and then a value for each byte, of which there are at most 128. */
export type Signature = readonly number[];

/** Loads some bytes, and returns a test of whether they contain a signature. The test is valid until the next load. */
export type Finder = (bytes: Uint8Array) => (signature: Signature) => boolean;

interface Exports {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  holds(length: number, width: number): number;
}

/** The signature that all of these spellings have. They are equally long. */
export function signatureOf([first = new Uint8Array(), ...others]: Uint8Array[]): Signature {
  return [...first].flatMap((byte, index) => {
    const mask = others.reduce((shared, other) => shared & ~(byte ^ (other[index] ?? 0)), 0xff);
    return [mask, byte & mask];
  });
}

/** A finder, unless WebAssembly cannot run. */
export function createFinder(): Finder | undefined {
  const exports = instantiate<Exports>(FINDER_CODE);
  if (!exports) return undefined;
  const { memory, holds } = exports;

  return (bytes) => {
    const end = BYTES_AT + bytes.length;
    const lacking = end + PADDING - memory.buffer.byteLength;
    if (lacking > 0) memory.grow(Math.ceil(lacking / PAGE_BYTES));
    const space = new Uint8Array(memory.buffer);
    space.set(bytes, BYTES_AT);
    space.fill(0, end, end + PADDING);
    return (signature) => {
      space.set(signature);
      return holds(bytes.length, signature.length / 2) === 1;
    };
  };
}
