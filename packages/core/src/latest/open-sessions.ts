import type { OpenSession } from '../walk/source.ts';

/** Sessions that are kept open between looks. No call may refresh one while another walks it, so each takes it out meanwhile. */
export class OpenSessions {
  /** In the order in which they were put back. */
  readonly #sessions = new Map<string, OpenSession>();
  readonly #most: number;

  constructor(most: number) {
    this.#most = most;
  }

  take(key: string): OpenSession | undefined {
    const session = this.#sessions.get(key);
    this.#sessions.delete(key);
    return session;
  }

  /** Keeps a session, in place of the one that has lain here longest if need be. */
  put(key: string, session: OpenSession): void {
    this.#sessions.set(key, session);
    if (this.#sessions.size <= this.#most) return;
    const [oldest = ''] = this.#sessions.keys();
    this.#sessions.delete(oldest);
  }

  clear(): void {
    this.#sessions.clear();
  }
}
