import { Dependencies } from './dependencies.ts';
import type { FeedLimits } from './limits.ts';

/** How long a write to a shared file has to prove to be the session's own. It shows in the file before in a query. */
const GRACE_MS = 500;

/** What the look-up of a session depended on, and so when to repeat it. */
export class Discovery {
  readonly dependencies: Dependencies;
  readonly #limits: FeedLimits;
  /** The session's files that may hold its rivals too, as a database does. */
  #shared?: { paths: readonly string[]; stamps: Dependencies; dueAt?: number };

  constructor(limits: FeedLimits) {
    this.#limits = limits;
    this.dependencies = new Dependencies(limits);
  }

  /** Leaves out the files of the session that was found. Those that are not named after it are heeded apart. */
  narrow(files: readonly string[], names: readonly string[]): void {
    const paths = files.filter((path) => !names.some((name) => path.includes(name)));
    for (const path of paths) this.dependencies.add(path);
    this.dependencies.ignore(files.filter((path) => !paths.includes(path)));
    this.#shared = paths.length > 0 ? { paths, stamps: this.dependencies.split(paths) } : undefined;
  }

  /** Puts what has changed in shared files down to the session's growth. A rival may hide in that, but not for long. */
  excuse(): void {
    const shared = this.#shared;
    if (!shared?.stamps.isStale()) return;
    this.#shared = { paths: shared.paths, stamps: new Dependencies(this.#limits) };
    for (const path of shared.paths) this.#shared.stamps.add(path, { isTrusted: true });
    this.dependencies.expire();
  }

  /** Whether the look-up should be repeated. With `isWatched`, no path has had an event since it was last checked. */
  isDue(now = performance.now(), isWatched = false): boolean {
    const shared = this.#shared;
    if (shared && !isWatched && shared.stamps.isStale(now)) shared.dueAt ??= now + GRACE_MS;
    if (now >= (shared?.dueAt ?? Infinity)) return true;
    return !(isWatched && this.dependencies.isComplete) && this.dependencies.isStale(now);
  }
}
