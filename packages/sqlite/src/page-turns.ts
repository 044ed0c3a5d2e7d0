import type { PageRead } from '@turntail/core/provider';

/** A connection has one transaction, so the pages of one database take turns, and each gets a fresh snapshot. */
export class PageTurns {
  /** For each database, the end of the last turn that has been asked for. */
  readonly #last = new Map<string, Promise<void>>();
  readonly #started = new WeakMap<PageRead, Map<string, Promise<void> | undefined>>();

  /** Waits for a page's turn at a database. The turn lasts until the page is read, and `end` is called then. */
  take(key: string, page: PageRead, end: () => void): Promise<void> | undefined {
    const started = this.#started.get(page) ?? new Map<string, Promise<void> | undefined>();
    if (started.has(key)) return started.get(key);
    this.#started.set(page, started.set(key, this.#last.get(key)));

    const over = new Promise<void>((resolve) => {
      page.releases.push(() => {
        if (this.#last.get(key) === over) this.#last.delete(key);
        resolve();
        end();
      });
    });
    this.#last.set(key, over);
    return started.get(key);
  }
}
