import type { Stats } from 'node:fs';
import { isUnchanged, statOf } from './confined.ts';

/** File systems keep time in ticks, so a second change this soon after the first may leave a status as it was. */
const TICK_MS = 50;

/** Notices a change to files or folders, such as a new name in a folder, at the cost of one `stat` each. */
export class Lookout {
  readonly #seen = new Map<string, Stats | undefined>();
  #isUnsure = false;

  /** Takes note of a path, which need not exist. Do so before reading it. */
  add(path: string): void {
    const stats = statOf(path);
    this.#seen.set(path, stats);
    this.#isUnsure ||= stats !== undefined && Math.abs(Date.now() - stats.ctimeMs) < TICK_MS;
  }

  /** Makes it report news whatever happens, for when something was seen half written. */
  doubt(): void {
    this.#isUnsure = true;
  }

  /** Forgets all but these paths. */
  keep(paths: readonly string[]): void {
    for (const path of this.#seen.keys()) if (!paths.includes(path)) this.#seen.delete(path);
  }

  /** Whether any of them may have changed since it was added. */
  get hasNews(): boolean {
    return this.#isUnsure || [...this.#seen].some(([path, stats]) => !isUnchanged(stats, statOf(path)));
  }
}
