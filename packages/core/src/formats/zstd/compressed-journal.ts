import type { Stats } from 'node:fs';
import { digest } from '../../encoding/digest.ts';
import { isUnchanged, statOf } from '../../files/confined.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Change, Position, Sieve, Sifted } from '../../provider/transcript.ts';
import type { AnyJournal, Located, Range } from '../jsonl/any-journal.ts';
import { expand, join } from './expand.ts';
import { type Compressed, compressedFile, damaged, type Frame, frameAt } from './frames.ts';
import { linesOf, recordsBackward, recordsOf } from './lines.ts';
import type { ZstdOptions } from './memory.ts';

/**
 * A journal that was compressed whole once it was finished. Its offsets are those of the original. Reading backwards
 * expands all of it, and keeps the text while the file is unchanged. Reading forwards expands only what is read.
 */
export class CompressedJournal<R> implements AnyJournal<R> {
  readonly path: string;
  /** The length of the original is not known without expanding it. */
  readonly size: number = Infinity;
  readonly readsWhole = true;
  readonly #options: ZstdOptions<R>;
  #stats: Stats;

  constructor(path: string, options: ZstdOptions<R>) {
    this.path = path;
    this.#options = options;
    this.#stats = options.files.inspect(path);
  }

  /** The file's status when it was opened or last refreshed. */
  get stats(): Stats {
    return this.#stats;
  }

  /** Never, since the file was compressed only once it was finished. */
  isUnwritten(): boolean {
    return false;
  }

  /** Compressed bytes cannot be tested, so all of them may match. */
  async sift(_scan: Scan, _sieve: Sieve, below: number): Promise<Sifted> {
    return { clear: below, suspect: 0 };
  }

  /** Catches up with the file. While it is unchanged, this is one `stat`. */
  refresh(): Change | undefined {
    if (isUnchanged(this.#stats, statOf(this.path))) return undefined;
    this.#stats = this.#options.files.inspect(this.path);
    return { type: 'rewritten' };
  }

  /** A digest of a position in this very version of the file. */
  seal({ at, state }: Position): string {
    return digest(`${at} ${JSON.stringify(state)} ${this.#version}`);
  }

  /** The records of a range, newest first. With `containing`, only the lines that hold that text are parsed. */
  async *backward(scan: Scan, range: Range = {}, containing?: string): AsyncGenerator<Located<R>> {
    const { memory, decode } = this.#options;
    const text = memory.texts.get(this.#key) ?? (await join(this.#expand(scan)));
    memory.texts.set(this.#key, text);
    yield* recordsBackward(text, range, decode, scan, containing);
  }

  /** The records of a range, oldest first. With `enough`, it ends before the first line at which that is true. */
  async *forward(
    scan: Scan,
    { start = 0, end = Infinity }: Range = {},
    enough?: (offset: number, lines: number) => boolean,
  ): AsyncGenerator<Located<R>> {
    let lines = 0;
    const text = this.#options.memory.texts.get(this.#key);
    for await (const [line, offset] of linesOf(text ? [text] : this.#expand(scan))) {
      await scan.pause();
      if (offset < start) continue;
      scan.bytes += line.length;
      if (offset >= end || enough?.(offset, lines++)) return;
      yield* recordsOf(line, offset, this.#options.decode, scan);
    }
  }

  get #version(): string {
    const { ino, size, ctimeMs } = this.#stats;
    return `${ino} ${size} ${ctimeMs}`;
  }

  get #key(): string {
    return `${this.#version} ${this.path}`;
  }

  #expand(scan: Scan): AsyncIterable<Uint8Array> {
    const file = compressedFile(this.path, this.#stats);
    return expand(file, everyFrame(file), this.#options.recordBytes, scan);
  }
}

/** Nothing is appended to such a file, so one that ends inside a frame has lost its newest records. */
function* everyFrame(file: Compressed): Generator<Frame> {
  for (let start = 0; start < file.size; ) {
    const frame = frameAt(file, start);
    if (!frame) throw damaged(file, start);
    yield frame;
    start = frame.end;
  }
}
