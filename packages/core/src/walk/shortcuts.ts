import type { Position, Scan, Transcript } from '../provider/contract.ts';
import type { WalkOptions } from './source.ts';

/** A walk toward a place reads in full from this far above it, so that there are newer entries to show beside it. */
const APPROACH = 1024 * 1024;

/** What a walk may do at a position instead of reading on. */
export type Shortcut =
  | { type: 'leap'; to: Position }
  /** It has made progress without moving, and should let its consumer stop before it asks again. */
  | { type: 'wait' }
  /** Nothing that is left can match. */
  | { type: 'end' };

/** Decides, at each position of a walk, whether what follows needs to be read. */
export class Shortcuts {
  /** Nothing matches the sieve between here and the walk. */
  clear?: number;
  readonly #transcript: Transcript;
  readonly #scan: Scan;
  readonly #options: WalkOptions;
  /** The walk must read down to here before it sifts again. */
  #suspect?: number;
  /** Where the last leap that failed was aimed. Another from closer by would fail too. */
  #outOfReach?: number;

  constructor(transcript: Transcript, scan: Scan, options: WalkOptions) {
    this.#transcript = transcript;
    this.#scan = scan;
    this.#options = options;
  }

  async at(position: Position): Promise<Shortcut | undefined> {
    const { sieve, toward } = this.#options;
    if (toward !== undefined) return this.#leap(position, toward + APPROACH);
    if (!sieve || !this.#transcript.sift) return undefined;

    this.clear = Math.min(this.clear ?? position.at, position.at);
    if (this.#suspect === undefined || position.at <= this.#suspect) {
      const sifted = await this.#transcript.sift(this.#scan, sieve, this.clear);
      [this.clear, this.#suspect] = [sifted.clear, sifted.suspect];
      if (sifted.suspect === undefined) return { type: sifted.clear > 0 ? 'wait' : 'end' };
    }
    return this.#leap(position, this.clear);
  }

  async #leap(from: Position, above: number): Promise<Shortcut | undefined> {
    if (from.at <= above || above === this.#outOfReach) return undefined;
    const to = await this.#transcript.leap?.(this.#scan, from, above);
    if (!to) this.#outOfReach = above;
    return to && { type: 'leap', to };
  }
}
