import type { FeedLimits } from '../limits.ts';
import { Dependencies } from './dependencies.ts';

/**
 * After a write to a file that several sessions share, how long to wait for a change in the followed session. If none
 * shows, the write was another session's, and the look-up is repeated.
 */
const OWN_CHANGE_WAIT_MS = 500;

/** Says when to repeat the look-up of a session: after a failure, or when a directory may have a newer session. */
export class LookupSchedule {
  readonly dependencies: Dependencies;
  readonly #limits: FeedLimits;
  /** The session's files that may hold other sessions too, as a database does. */
  #shared?: { paths: readonly string[]; dependencies: Dependencies; dueAt?: number };

  constructor(limits: FeedLimits) {
    this.#limits = limits;
    this.dependencies = new Dependencies(limits);
  }

  /**
   * Takes the files of the session that was found out of the dependencies, so that its growth repeats no look-up.
   * A file that is not named after one of the session's ids may be shared, and is tracked separately.
   */
  excludeSession(files: readonly string[], ids: readonly string[]): void {
    const paths = files.filter((path) => !ids.some((id) => path.includes(id)));
    for (const path of paths) this.dependencies.add(path);
    this.dependencies.remove(files.filter((path) => !paths.includes(path)));
    this.#shared = paths.length > 0 ? { paths, dependencies: this.dependencies.extract(paths) } : undefined;
  }

  /**
   * The followed session has changed, so assume that any write to the shared files was its own. A newer session may have
   * been created in the same commit, so look again within `retryMs`.
   */
  noteSessionChange(): void {
    const shared = this.#shared;
    if (!shared?.dependencies.isStale()) return;
    this.#shared = { paths: shared.paths, dependencies: new Dependencies(this.#limits) };
    for (const path of shared.paths) this.#shared.dependencies.add(path, { isTrusted: true });
    this.dependencies.expire();
  }

  /** Whether to repeat the look-up. `isWatched` says that a reliable watch has seen no event, which saves the `stat` calls. */
  isDue(now = performance.now(), isWatched = false): boolean {
    const shared = this.#shared;
    if (shared && !isWatched && shared.dependencies.isStale(now)) shared.dueAt ??= now + OWN_CHANGE_WAIT_MS;
    if (now >= (shared?.dueAt ?? Infinity)) return true;
    return this.dependencies.isStale(now, isWatched);
  }
}
