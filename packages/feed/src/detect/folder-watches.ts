import { join } from 'node:path';
import { type FolderWatchers, REPORTS_EVERY_WRITE } from './watcher.ts';

/** The system has only so many watches, and the agents need some too. */
const MAX_FOLDERS = 512;

/** Watches the folders in which a store was most recently written, and says which path each event is for. */
export class FolderWatches {
  readonly #watchers: FolderWatchers;
  readonly #onEvent: (path: string) => void;
  /** Least recently written first. */
  readonly #handles = new Map<string, ReturnType<FolderWatchers['addFolder']>>();
  #hasLeftOut = false;

  /** `onEvent` is given a file that was written, and a folder whose names have changed. */
  constructor(watchers: FolderWatchers, onEvent: (path: string) => void) {
    this.#watchers = watchers;
    this.#onEvent = onEvent;
  }

  /** Whether a write in a folder that it watches can be expected to give an event. */
  get isReliable(): boolean {
    if (!REPORTS_EVERY_WRITE) return false;
    return !this.#watchers.hasFailures || [...this.#handles.values()].every((each) => each.isReliable());
  }

  /** Whether it has had room for every folder. */
  get coversAll(): boolean {
    return !this.#hasLeftOut;
  }

  /** Watches a folder, in place of the least recently written one if need be. */
  add(folder: string): void {
    let handle = this.#handles.get(folder);
    if (!handle?.isReliable()) {
      handle?.stop();
      handle = this.#watchers.addFolder(folder, (name, isRename) => {
        if (name) this.#onEvent(join(folder, name));
        if (isRename || !name) this.#onEvent(folder);
      });
    }
    this.#handles.delete(folder);
    this.#handles.set(folder, handle);
    for (const oldest of this.#handles.keys()) {
      if (this.#handles.size <= MAX_FOLDERS) break;
      this.remove(oldest);
      this.#hasLeftOut = true;
    }
  }

  remove(folder: string): void {
    this.#handles.get(folder)?.stop();
    this.#handles.delete(folder);
  }

  /** Watches these folders and no others. The most recently written come first. */
  set(folders: readonly string[] = []): void {
    const wanted = new Set(folders.slice(0, MAX_FOLDERS));
    for (const folder of this.#handles.keys()) if (!wanted.has(folder)) this.remove(folder);
    for (const folder of [...wanted].reverse()) this.add(folder);
    this.#hasLeftOut = folders.length > wanted.size;
  }
}
