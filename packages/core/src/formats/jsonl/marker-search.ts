// Finds a marker in raw bytes. `Buffer.indexOf` stops at each byte that equals the marker's first, which in ordinary text
// takes up to five times as long as WebAssembly's vector instructions do. Those reach only their own memory, and copying
// bytes there would cost as much as searching them, so a file is read straight into it.
import { instantiate } from '../../encoding/web-assembly.ts';
import { MARKER_SEARCH_CODE } from './marker-search-code.ts';

const LINE_FEED = 0x0a;
/** The memory holds a line feed, the marker, the bytes to search, and room for the search to look past their end. */
const [LINE_FEED_AT, MARKER_AT, BYTES_AT] = [0, 1, 256];
const PADDING = 512;

/** One marker in some bytes. Each method starts at an offset, and gives the offset that it found, or -1. */
export interface MarkerSearch {
  nextMarker(from: number): number;
  nextLineFeed(from: number): number;
  previousLineFeed(from: number): number;
}

/** What marker-search.wat exports. */
interface Vectors {
  memory: { buffer: ArrayBuffer };
  indexOf(needle: number, width: number, at: number, end: number): number;
  lastIndexOf(byte: number, at: number, start: number): number;
}

let isTaken = false;
let vectors: (Omit<Vectors, 'memory'> & { memory: Buffer }) | undefined;

/**
 * A buffer of a little over 512 KiB in WebAssembly's memory, which `searchFor` searches fastest. V8 reserves gigabytes of
 * addresses for such a memory, so only the first call gives one. Undefined after that, or if WebAssembly cannot run.
 */
export function takeVectorBuffer(): Buffer | undefined {
  if (isTaken) return undefined;
  isTaken = true;
  const exports = instantiate<Vectors>(MARKER_SEARCH_CODE);
  if (!exports) return undefined;
  vectors = { ...exports, memory: Buffer.from(exports.memory.buffer) };
  vectors.memory[LINE_FEED_AT] = LINE_FEED;
  return vectors.memory.subarray(BYTES_AT, -PADDING);
}

/** Starts a search of any bytes. It is valid until the next one starts. */
export function searchFor(marker: string, bytes: Buffer): MarkerSearch {
  const needle = Buffer.from(marker);
  const fits = needle.length > 0 && MARKER_AT + needle.length <= BYTES_AT;
  if (!fits || bytes.buffer !== vectors?.memory.buffer) {
    return {
      nextMarker: (from) => bytes.indexOf(needle, from),
      nextLineFeed: (from) => bytes.indexOf(LINE_FEED, from),
      previousLineFeed: (from) => bytes.lastIndexOf(LINE_FEED, from),
    };
  }
  const { memory, indexOf, lastIndexOf } = vectors;
  memory.set(needle, MARKER_AT);
  const { length: width } = needle;
  const start = bytes.byteOffset;
  const end = start + bytes.length;
  const offsetOf = (address: number) => (address < 0 ? -1 : address - start);
  return {
    nextMarker: (from) => offsetOf(indexOf(MARKER_AT, width, start + from, end)),
    nextLineFeed: (from) => offsetOf(indexOf(LINE_FEED_AT, 1, start + from, end)),
    previousLineFeed: (from) => offsetOf(lastIndexOf(LINE_FEED, start + from, start)),
  };
}
