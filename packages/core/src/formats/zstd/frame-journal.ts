import type { Stats } from 'node:fs';
import { digest } from '../../encoding/digest.ts';
import { isUnchanged, statOf } from '../../files/confined.ts';
import type { Scan } from '../../provider/scan.ts';
import { allSuspect, type Change, type Position, type Sieve, type Sifted } from '../../provider/transcript.ts';
import type { AnyJournal, BackwardRange, Located, Range } from '../jsonl/any-journal.ts';
import { expand, join } from './expand.ts';
import { endingAt, type FrameIndex, framesBefore, indexFrames, stillHolds } from './frame-index.ts';
import { compressedFile, damaged, frameAt } from './frames.ts';
import { linesOf, recordsBackward, recordsOf } from './lines.ts';
import type { ZstdOptions } from './memory.ts';

/** A frame with less text than this is expanded again rather than kept. */
const KEPT_FROM_BYTES = 256 * 1024;

/**
 * A journal to which another process appends whole lines in zstd frames, as of when it was opened or last refreshed.
 * Only the frames that are read are expanded. A torn last frame is still being written; a damaged one is `corrupt`.
 * A record's `start` and `end` are those of its frame, and `within` is its offset in the frame's text.
 */
export class FrameJournal<R> implements AnyJournal<R> {
  readonly path: string;
  readonly #options: ZstdOptions<R>;
  #index: FrameIndex;

  private constructor(path: string, options: ZstdOptions<R>, index: FrameIndex) {
    this.path = path;
    this.#options = options;
    this.#index = index;
  }

  /** Finds a file's frames, or those that it has gained since this memory last saw it. */
  static async open<R>(path: string, options: ZstdOptions<R>, scan: Scan): Promise<FrameJournal<R>> {
    const stats = options.files.inspect(path);
    const known = options.memory.indexes.get(path);
    const index = await indexFrames(path, stats, scan, known && stillHolds(known, path, stats) ? known : undefined);
    options.memory.indexes.set(path, index);
    return new FrameJournal(path, options, index);
  }

  /** The file's status when it was opened or last refreshed. */
  get stats(): Stats {
    return this.#index.stats;
  }

  /** Where the last whole frame ends. */
  get size(): number {
    return this.#index.size;
  }

  /** Whether the first frame is not whole yet. */
  isUnwritten(): boolean {
    return this.size === 0;
  }

  /** Compressed bytes cannot be tested, so all of them may match. */
  async sift(_scan: Scan, _sieve: Sieve, below: number): Promise<Sifted> {
    return allSuspect(below);
  }

  /** Catches up with the file. While it is unchanged, this is one `stat`. */
  async refresh(scan: Scan): Promise<Change | undefined> {
    if (isUnchanged(this.stats, statOf(this.path))) return undefined;
    const stats = this.#options.files.inspect(this.path);
    const isAppended = stillHolds(this.#index, this.path, stats);
    this.#index = await indexFrames(this.path, stats, scan, isAppended ? this.#index : undefined);
    this.#options.memory.indexes.set(this.path, this.#index);
    return { type: isAppended ? 'appended' : 'rewritten' };
  }

  /** A digest of a position at a frame's start and of how that frame ends. Appends leave it the same. */
  seal({ at, state }: Position): string {
    const number = framesBefore(this.#index, at);
    const { start, end } = this.#extent(number);
    if (number === this.#index.count || start !== at) return 'outside';
    return digest(`${at} ${JSON.stringify(state)} ${endingAt(this.path, this.stats, end)}`);
  }

  /** The records of a range, newest first. With `containing`, only the lines that hold that text are parsed. */
  async *backward(
    scan: Scan,
    { start = 0, end = this.size, within = 0 }: BackwardRange = {},
    containing?: string,
  ): AsyncGenerator<Located<R>> {
    for (let number = framesBefore(this.#index, within ? end + 1 : end) - 1; number >= 0; number--) {
      const frame = this.#extent(number);
      if (frame.end <= start) return;
      const text = await this.#textOf(frame, scan);
      const range = { end: frame.start === end ? within : undefined };
      for await (const line of recordsBackward(text, range, this.#options.decode, scan, containing)) {
        yield { record: line.record, ...frame, within: line.start };
      }
    }
  }

  /** The records of the frames that start in a range, oldest first. */
  async *forward(scan: Scan, { start = 0, end = this.size }: Range = {}): AsyncGenerator<Located<R>> {
    const last = framesBefore(this.#index, end);
    for (let number = framesBefore(this.#index, start); number < last; number++) {
      const frame = this.#extent(number);
      for await (const [line, offset] of linesOf([await this.#textOf(frame, scan)])) {
        await scan.pause();
        scan.bytes += line.length;
        for (const { record, start: within } of recordsOf(line, offset, this.#options.decode, scan)) {
          yield { record, ...frame, within };
        }
      }
    }
  }

  #extent(number: number): Required<Range> {
    const [start = 0, end = 0] = this.#index.boundaries.slice(number, number + 2);
    return { start, end };
  }

  async #textOf(frame: Required<Range>, scan: Scan): Promise<Buffer> {
    const { texts } = this.#options.memory;
    const key = `${this.#index.lineage} ${frame.start} ${frame.end}`;
    const text = texts.get(key) ?? (await join(this.#expand(frame, scan)));
    if (text.length >= KEPT_FROM_BYTES) texts.set(key, text);
    return text;
  }

  #expand({ start, end }: Required<Range>, scan: Scan): AsyncIterable<Uint8Array> {
    const file = compressedFile(this.path, this.stats, end);
    const frame = frameAt(file, start);
    if (!frame) throw damaged(file, start);
    return expand(file, [frame], this.#options.recordBytes, scan);
  }
}
