import { COMMIT_MS, Dependencies } from './dependencies.ts';
import type { FeedLimits } from './limits.ts';
import type { Watch } from './watches.ts';

/** How long a session is quiet before it is worth finding out what its `refresh` looks at. */
const QUIET_MS = 1000;

/**
 * Spares a quiet session its `refresh`. The paths that one refresh looked at stand in for it: their watch where that is
 * sound, and otherwise their statuses. In case both miss something, it is still asked every `recheckMs`.
 */
export class Rest {
  readonly #limits: FeedLimits;
  readonly #watch: Watch;
  #phase: 'stirred' | 'quiet' | 'due' | 'awake' | 'settling' | 'resting' = 'stirred';
  /** When the phase ends or, while it rests, when the session is next asked. */
  #until = 0;
  #footing?: Dependencies;

  constructor(limits: FeedLimits, watch: Watch) {
    this.#limits = limits;
    this.#watch = watch;
  }

  /** Whether the next refresh should go through `survey`. */
  get wantsSurvey(): boolean {
    return this.#phase === 'due';
  }

  /** Something has happened, so the session is asked at every tick again. */
  stir(): void {
    this.#phase = 'stirred';
    this.#footing = undefined;
  }

  /** Runs a refresh, and gives `stand` the paths that stand in for later ones. One that reports none gets no rest. */
  async survey<T>(refresh: () => T | Promise<T>, paths: readonly string[], stand: (footing: Dependencies) => void) {
    const footing = new Dependencies(this.#limits);
    [this.#phase, this.#footing] = ['awake', footing];
    const result = await footing.record(async () => refresh(), []);
    if (this.#footing !== footing) return result;
    for (const path of paths) footing.add(path);
    if (footing.isComplete) {
      [this.#phase, this.#until] = ['settling', performance.now() + COMMIT_MS];
      stand(footing);
    }
    return result;
  }

  /** Whether the session may be left alone at this tick. */
  holds(now: number): boolean {
    if (this.#phase === 'resting' && now < this.#until) {
      if (this.#watch.isSound || !this.#footing?.isStale(now)) return true;
      this.stir();
    } else this.#advance(now);
    return false;
  }

  #advance(now: number): void {
    const phase = this.#phase;
    if (phase === 'stirred') [this.#phase, this.#until] = ['quiet', now + QUIET_MS];
    else if (phase === 'quiet' && now >= this.#until) this.#phase = 'due';
    if (phase !== 'settling' && phase !== 'resting') return;

    if (this.#footing?.isStale(now)) {
      // An event would have ended the rest.
      if (phase === 'resting') this.#watch.doubt();
      this.stir();
    } else if (now >= this.#until) [this.#phase, this.#until] = ['resting', now + this.#limits.recheckMs];
  }
}
