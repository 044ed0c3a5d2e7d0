import type { PageRead } from '@turntail/core/provider';

/** Lets one page at a time read a database. A connection has one transaction, and each page needs a fresh snapshot. */
export class PageLock {
  /** For each database, settles when the last page in its queue has been read. */
  readonly #queueEnds = new Map<string, Promise<void>>();
  /** For each page, what it waits for at each database whose lock it has asked for. */
  readonly #waits = new WeakMap<PageRead, Map<string, Promise<void> | undefined>>();

  /** Waits until a page holds a database's lock. It holds it until it has been read, and `onRelease` is called then. */
  acquire(key: string, page: PageRead, onRelease: () => void): Promise<void> | undefined {
    const waits = this.#waits.get(page) ?? new Map<string, Promise<void> | undefined>();
    if (waits.has(key)) return waits.get(key);
    waits.set(key, this.#queueEnds.get(key));
    this.#waits.set(page, waits);

    const released = new Promise<void>((resolve) => {
      page.releases.push(() => {
        if (this.#queueEnds.get(key) === released) this.#queueEnds.delete(key);
        resolve();
        onRelease();
      });
    });
    this.#queueEnds.set(key, released);
    return waits.get(key);
  }
}
