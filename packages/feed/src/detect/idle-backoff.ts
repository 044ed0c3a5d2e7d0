import { COMMIT_DELAY_MS } from '@turntail/core/jsonl';
import type { FeedLimits } from '../limits.ts';
import { Dependencies } from './dependencies.ts';
import type { PathWatch } from './watcher.ts';

/** How long a session must stay unchanged before it is worth recording which paths its `refresh` reads. */
const QUIET_MS = 1000;

/** The steps from a change to being idle, in order. The session is polled at every tick in all but the last. */
type Phase =
  /** Something has happened since the last tick. */
  | 'active'
  /** Waiting for `QUIET_MS` to pass. */
  | 'quiet'
  /** The next poll is to record its paths. */
  | 'due'
  /** That poll has begun. A session whose reader reports no paths stays here. */
  | 'recording'
  /** Waiting for any commit that was written before the recording to become readable. */
  | 'settling'
  | 'idle';

/**
 * Skips the polls of an idle session. It records the paths that one `refresh` reads, and then only watches those, or
 * checks their statuses where the watch is unreliable. In case both miss a write, it still polls every `recheckMs`.
 */
export class IdleBackoff {
  readonly #limits: FeedLimits;
  readonly #watch: PathWatch;
  #phase: Phase = 'active';
  /** When the phase ends or, while idle, when the next poll is due. */
  #until = 0;
  #dependencies?: Dependencies;

  constructor(limits: FeedLimits, watch: PathWatch) {
    this.#limits = limits;
    this.#watch = watch;
  }

  /** Whether the next poll should go through `record`. */
  get needsRecording(): boolean {
    return this.#phase === 'due';
  }

  /** Goes back to polling at every tick. */
  reset(): void {
    this.#phase = 'active';
    this.#dependencies = undefined;
  }

  /** Runs a refresh, and records the paths that it reads along with `paths`. If they can replace polls, it calls `onRecorded`. */
  async record<T>(
    refresh: () => T | Promise<T>,
    paths: readonly string[],
    onRecorded: (dependencies: Dependencies) => void,
  ): Promise<T> {
    const dependencies = new Dependencies(this.#limits);
    this.#phase = 'recording';
    this.#dependencies = dependencies;
    const result = await dependencies.record(async () => refresh(), []);
    const wasReset = this.#dependencies !== dependencies;
    if (wasReset) return result;
    for (const path of paths) dependencies.add(path);
    if (dependencies.isComplete) {
      this.#enter('settling', performance.now() + COMMIT_DELAY_MS);
      onRecorded(dependencies);
    }
    return result;
  }

  /** Whether this tick needs no poll. Call it at each tick, since it also advances the phase. */
  canSkipPoll(now: number): boolean {
    if (this.#phase === 'idle' && now < this.#until) {
      if (this.#watch.isReliable || !this.#dependencies?.isStale(now)) return true;
      this.reset();
    } else this.#advance(now);
    return false;
  }

  #advance(now: number): void {
    const phase = this.#phase;
    if (phase === 'active') this.#enter('quiet', now + QUIET_MS);
    else if (phase === 'quiet' && now >= this.#until) this.#phase = 'due';
    if (phase !== 'settling' && phase !== 'idle') return;

    if (this.#dependencies?.isStale(now)) {
      // A file event would have reset the phase, so the watch has missed this write.
      if (phase === 'idle') this.#watch.markUnreliable();
      this.reset();
    } else if (now >= this.#until) this.#enter('idle', now + this.#limits.recheckMs);
  }

  #enter(phase: Phase, until: number): void {
    this.#phase = phase;
    this.#until = until;
  }
}
