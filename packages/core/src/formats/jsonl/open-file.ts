import { closeSync, type Stats } from 'node:fs';
import { openInspected, readInto } from '../../files/confined.ts';
import type { Scan, Sieve, Sifted } from '../../provider/contract.ts';
import { NEWLINE } from './line.ts';

// A feed's check needs only the last few records, and a long walk is cheapest in large reads.
const FIRST_CHUNK = 16 * 1024;
const LARGEST_CHUNK = 512 * 1024;
/** A sieve tests this much at a time. It fits the processor's cache, and a false match costs parsing no more than this. */
const SLICE = 64 * 1024;
const LONGEST_MATCH = 256;

/** The buffer of the file that was closed last, kept for the next. Allocating one costs more than filling it does. */
let spare: Buffer | undefined;

/** An open file, searched in either direction through one reused buffer. */
export class OpenFile {
  readonly #path: string;
  readonly #descriptor: number;
  readonly #size: number;
  readonly #scan: Scan;
  #buffer: Buffer;
  #chunk: Buffer;
  #chunkStart = 0;
  #nextSize = FIRST_CHUNK;

  constructor(path: string, inspected: Stats, scan: Scan) {
    this.#path = path;
    this.#size = inspected.size;
    this.#scan = scan;
    this.#descriptor = openInspected(path, inspected);
    [this.#buffer, spare] = [spare ?? Buffer.alloc(0), undefined];
    this.#chunk = this.#buffer.subarray(0, 0);
  }

  /** The bytes of a range. They are valid only until the next call. */
  slice(start: number, end: number): Buffer {
    if (this.#holds(start, end)) return this.#chunk.subarray(start - this.#chunkStart, end - this.#chunkStart);
    return readInto(Buffer.allocUnsafe(end - start), this.#descriptor, start, this.#path);
  }

  /** The lines that lie wholly in a window and hold any of the markers, and where the last whole line ends. */
  linesWith(markers: readonly string[], start: number, end: number) {
    // One byte more shows whether the window starts at a line's start.
    const base = Math.max(0, start - 1);
    if (!this.#holds(base, end)) this.#load(base, end);
    const window = this.slice(base, end);
    const lines = new Map<number, number>();
    for (const marker of markers) {
      for (let hit = window.indexOf(marker); hit >= 0; ) {
        const lineStart = window.lastIndexOf(NEWLINE, hit) + 1;
        const lineEnd = window.indexOf(NEWLINE, hit) + 1 || window.length;
        const isWhole = (lineStart > 0 || start === 0) && (window[lineEnd - 1] === NEWLINE[0] || end === this.#size);
        if (isWhole) lines.set(base + lineStart, base + lineEnd);
        hit = window.indexOf(marker, lineEnd);
      }
    }
    return {
      lines: [...lines].sort(([a], [b]) => a - b),
      next: Math.max(start, base + window.lastIndexOf(NEWLINE) + 1),
    };
  }

  /** The offset of the last `needle` that lies wholly in a range, or -1. */
  async lastIndexOf(needle: Buffer, start: number, end: number): Promise<number> {
    for (let top = end; top - start >= needle.length; top = this.#chunkStart + needle.length - 1) {
      await this.#scan.pause();
      if (!this.#holds(top - needle.length, top)) this.#load(Math.max(start, top - this.#grow(needle)), top);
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
      if (!this.#holds(low, low + needle.length)) this.#load(low, Math.min(end, low + this.#grow(needle)));
      const found = this.#chunk.indexOf(needle, low - this.#chunkStart);
      if (found >= 0) return found + this.#chunkStart + needle.length <= end ? found + this.#chunkStart : -1;
    }
    return -1;
  }

  close(): void {
    if (this.#buffer.length > (spare?.length ?? 0)) spare = this.#buffer;
    closeSync(this.#descriptor);
  }

  #holds(start: number, end: number): boolean {
    return start >= this.#chunkStart && end <= this.#chunkStart + this.#chunk.length;
  }

  #grow(needle: Buffer): number {
    const size = this.#nextSize;
    this.#nextSize = Math.min(2 * size, LARGEST_CHUNK);
    return Math.max(size, 2 * needle.length);
  }

  #load(start: number, end: number): void {
    if (this.#buffer.length < end - start) this.#buffer = Buffer.allocUnsafe(end - start);
    this.#chunk = readInto(this.#buffer.subarray(0, end - start), this.#descriptor, start, this.#path);
    this.#chunkStart = start;
  }
}
