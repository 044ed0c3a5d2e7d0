import { closeSync, type Stats } from 'node:fs';
import { openInspected, readInto } from '../../files/confined.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Sieve, Sifted } from '../../provider/transcript.ts';
import { searchFor, takeVectorBuffer } from './marker-search.ts';
import type { Chunk } from './tracked-file.ts';

// A feed's check needs only the last few records, and a long walk is cheapest in large reads.
const FIRST_CHUNK = 16 * 1024;
/** A header can hold the agent's instructions, and one read should take it whole. */
const HEAD_CHUNK = 32 * 1024;
const LARGEST_CHUNK = 512 * 1024;
/** A sieve tests this much at a time. It fits the processor's cache, and a false match costs parsing no more than this. */
const SLICE = 64 * 1024;
const LONGEST_MATCH = 256;
const LINE_FEED = 0x0a;

/** A file that is looked at once is read whole if it is no larger than this. */
const SMALL_FILE = 64 * 1024;
const NOTHING = Buffer.alloc(0);

/** The buffer of the file that was closed last, and what it holds. Allocating one costs more than filling it does. */
let spare: (Chunk & { buffer: Buffer; inspected: Stats }) | undefined;

/** An open file, searched in either direction through one reused buffer. */
export class OpenFile {
  readonly #path: string;
  readonly #inspected: Stats;
  readonly #once: boolean;
  #descriptor?: number;
  readonly #size: number;
  readonly #scan: Scan;
  #buffer: Buffer;
  #chunk: Buffer;
  #chunkStart: number;
  #nextSize = FIRST_CHUNK;

  /**
   * Describing a session takes several short looks at its file. With `once`, a look goes on with the bytes that the last
   * one read, and with `tail`, it starts with those. It then opens the file only if it needs others.
   */
  constructor(path: string, inspected: Stats, scan: Scan, once = false, tail?: Chunk) {
    this.#path = path;
    this.#inspected = inspected;
    this.#once = once;
    this.#size = inspected.size;
    this.#scan = scan;
    if (!once && !tail) this.#descriptor = openInspected(path, inspected);
    this.#buffer = spare?.buffer ?? NOTHING;
    const last = once && spare?.inspected === inspected ? spare : undefined;
    this.#chunk = (tail ?? last)?.bytes ?? NOTHING;
    this.#chunkStart = (tail ?? last)?.start ?? 0;
    spare = undefined;
  }

  /** The bytes of a range. They are valid only until the next call. */
  slice(start: number, end: number): Buffer {
    if (this.#holds(start, end)) return this.#chunk.subarray(start - this.#chunkStart, end - this.#chunkStart);
    return this.#read(Buffer.allocUnsafe(end - start), start);
  }

  /** The bytes of a range, each as one character. */
  latin1(start: number, end: number): string {
    if (!this.#holds(start, end)) return this.slice(start, end).toString('latin1');
    return this.#chunk.toString('latin1', start - this.#chunkStart, end - this.#chunkStart);
  }

  /** The lines that lie wholly in a window and hold any of the markers, and where the last whole line ends. */
  linesWith(markers: readonly string[], start: number, end: number) {
    // One byte more shows whether the window starts at a line's start.
    const base = Math.max(0, start - 1);
    if (!this.#holds(base, end)) {
      // The vector buffer is given only once. Being the largest buffer, it is kept as `spare`, so later files get it too.
      if (end - base > SMALL_FILE) this.#buffer = takeVectorBuffer() ?? this.#buffer;
      this.#load(base, end);
    }
    const window = this.slice(base, end);
    const { length } = window;
    const lines: [start: number, end: number][] = [];
    for (const marker of markers) {
      const search = searchFor(marker, window);
      for (let hit = search.nextMarker(0); hit >= 0 && hit < length; ) {
        const lineStart = search.previousLineFeed(hit) + 1;
        const lineEnd = search.nextLineFeed(hit) + 1 || length;
        const isWhole = (lineStart > 0 || start === 0) && (window[lineEnd - 1] === LINE_FEED || end === this.#size);
        if (isWhole) lines.push([base + lineStart, base + lineEnd]);
        hit = search.nextMarker(lineEnd);
      }
    }
    return {
      lines: markers.length > 1 ? [...new Map(lines)].sort((a, b) => a[0] - b[0]) : lines,
      next: Math.max(start, base + window.lastIndexOf(LINE_FEED) + 1),
    };
  }

  /** The offset of the last `needle` that lies wholly in a range, or -1. */
  async lastIndexOf(needle: Buffer, start: number, end: number): Promise<number> {
    for (let top = end; top - start >= needle.length; top = this.#chunkStart + needle.length - 1) {
      await this.#scan.pause();
      if (!this.#holds(top - needle.length, top)) {
        // The search for a line's start begins before its line feed, which is then wanted too.
        this.#load(Math.max(start, top - this.#grow(needle)), Math.min(top + 1, this.#size));
      }
      const found = this.#chunk.lastIndexOf(needle, top - needle.length - this.#chunkStart);
      if (found >= 0) return found + this.#chunkStart >= start ? found + this.#chunkStart : -1;
    }
    return -1;
  }

  /** As `lastIndexOf` for one byte, but only in what is already read. That finds most lines without a promise. */
  lastBuffered(byte: Buffer, start: number, end: number): number | undefined {
    if (!this.#holds(end - 1, end)) return undefined;
    const found = this.#chunk.lastIndexOf(byte[0] ?? 0, end - 1 - this.#chunkStart);
    return found >= 0 && found + this.#chunkStart >= start ? found + this.#chunkStart : undefined;
  }

  /** Tests a range with a sieve, slice by slice from its end. A match may run past the end. */
  async sift(sieve: Sieve, start: number, end: number): Promise<Sifted> {
    for (let top = end; top > start; top -= SLICE) {
      const [low, high] = [Math.max(start, top - SLICE), Math.min(this.#size, top + LONGEST_MATCH)];
      if (!this.#holds(low, high)) {
        await this.#scan.pause();
        this.#load(Math.max(start, top - (top === end ? SLICE : LARGEST_CHUNK)), high);
      }
      if (sieve(this.slice(low, high))) return { clear: top, suspect: low };
    }
    return { clear: start };
  }

  /** The offset of the first `needle` that lies wholly in a range, or -1. */
  async indexOf(needle: Buffer, start: number, end: number): Promise<number> {
    for (let low = start; end - low >= needle.length; low = this.#chunkStart + this.#chunk.length - needle.length + 1) {
      await this.#scan.pause();
      if (!this.#holds(low, low + needle.length)) {
        this.#load(low, Math.min(end, Math.max(low + this.#grow(needle), HEAD_CHUNK)));
      }
      const found = this.#chunk.indexOf(needle, low - this.#chunkStart);
      if (found >= 0) return found + this.#chunkStart + needle.length <= end ? found + this.#chunkStart : -1;
    }
    return -1;
  }

  close(): void {
    if (this.#buffer.length > (spare?.buffer.length ?? 0)) {
      spare = { buffer: this.#buffer, bytes: this.#chunk, start: this.#chunkStart, inspected: this.#inspected };
    }
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
  }

  #holds(start: number, end: number): boolean {
    return start >= this.#chunkStart && end <= this.#chunkStart + this.#chunk.length;
  }

  #grow(needle: Buffer): number {
    const size = this.#nextSize;
    this.#nextSize = Math.min(2 * size, LARGEST_CHUNK);
    return Math.max(size, 2 * needle.length);
  }

  #load(low: number, high: number): void {
    const isWhole = this.#once && this.#size <= SMALL_FILE;
    const start = isWhole ? 0 : low;
    const end = isWhole ? this.#size : high;
    if (this.#buffer.length < end - start) this.#buffer = Buffer.allocUnsafe(end - start);
    // A read that fails has overwritten some of the old chunk.
    this.#chunk = NOTHING;
    this.#chunk = this.#read(this.#buffer.subarray(0, end - start), start);
    this.#chunkStart = start;
  }

  #read(buffer: Buffer, offset: number): Buffer {
    this.#descriptor ??= openInspected(this.#path, this.#inspected);
    return readInto(buffer, this.#descriptor, offset, this.#path);
  }
}
