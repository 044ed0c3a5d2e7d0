// A search, or a read of a distant entry, does not need most of what lies on its way. This wraps a provider's walk in one
// that skips those parts. Its positions are the provider's own, so the plain walk needs no knowledge of it.

import type { Scan } from '../provider/scan.ts';
import { isEntry, type Position, type Step } from '../provider/transcript.ts';
import type { Walkable } from './exposed.ts';
import type { WalkOptions } from './source.ts';

/** As many as the largest page holds by default. */
const DEFAULT_NEWER = { view: 'full', count: 200 } as const;

/** A provider's walk, less the parts that its caller does not need. */
export class ShortcutWalk {
  /** From this offset up to the walk's position, nothing matches the sieve. */
  clear?: number;
  /** How many times it has left entries out. */
  skips = 0;
  /** How many bytes it has tested against the sieve. */
  siftedBytes = 0;
  readonly #transcript: Omit<Walkable, 'seal'>;
  readonly #scan: Scan;
  readonly #options: WalkOptions;
  /** The start of some text that may match. The walk must read down to it before it sifts again. */
  #suspect?: number;
  /** The target of the last skip that failed. Another attempt from closer by would fail too. */
  #unreachable?: number;
  #hasApproached = false;

  constructor(transcript: Omit<Walkable, 'seal'>, scan: Scan, options: WalkOptions) {
    this.#transcript = transcript;
    this.#scan = scan;
    this.#options = options;
  }

  /** The steps from a position, or from the end. Nothing is skipped at a position where `maySkip` is false. */
  async *steps(start: Position | undefined, maySkip: () => boolean): AsyncGenerator<Step> {
    let from = start && maySkip() ? yield* this.#skipFrom(start) : start;
    while (from !== 'end') {
      const steps = this.#transcript.walk(this.#scan, from);
      from = 'end';
      for await (const step of steps) {
        yield step;
        const next: Position | 'end' | undefined =
          !isEntry(step) && maySkip() ? yield* this.#skipFrom(step) : undefined;
        if (next === undefined || next === step) continue;
        from = next;
        break;
      }
    }
  }

  /**
   * Skips as far as it can, and returns where to read on, or `end` if nothing that is left can match.
   * It yields a position after each bounded piece of work, so that the caller can stop there.
   */
  async *#skipFrom(start: Position): AsyncGenerator<Position, Position | 'end'> {
    const { toward, newer = DEFAULT_NEWER } = this.#options;
    if (toward !== undefined) {
      if (this.#hasApproached) return start;
      this.#hasApproached = true;
      const destination = { at: toward, view: newer.view, newer: newer.count };
      const next = (await this.#transcript.approach?.(this.#scan, start, destination)) ?? start;
      if (next === start) return start;
      this.skips++;
      yield next;
      return next;
    }

    for (let here = start; ; yield here) {
      const target = await this.#targetFrom(here);
      if (target === 'end') return 'end';
      if (target === 'unknown') continue;
      const next = await this.#skipTo(here, target);
      if (!next) return here;
      here = next;
      this.skips++;
    }
  }

  /** The offset above which nothing is needed. It is `unknown` while a sift has found nothing and has more to test. */
  async #targetFrom({ at }: Position): Promise<number | 'unknown' | 'end'> {
    const { sieve } = this.#options;
    if (!sieve || !this.#transcript.sift) return at;

    this.clear = Math.min(this.clear ?? at, at);
    if (this.#suspect !== undefined && at > this.#suspect) return this.clear;
    const bytesBefore = this.#scan.bytes;
    const { clear, suspect } = await this.#transcript.sift(this.#scan, sieve, this.clear);
    this.siftedBytes += this.#scan.bytes - bytesBefore;
    this.clear = clear;
    this.#suspect = suspect;
    if (suspect !== undefined) return clear;
    return clear > 0 ? 'unknown' : 'end';
  }

  async #skipTo(from: Position, target: number): Promise<Position | undefined> {
    if (from.at <= target || target === this.#unreachable) return undefined;
    const next = await this.#transcript.leap?.(this.#scan, from, target);
    if (!next) this.#unreachable = target;
    return next;
  }
}
