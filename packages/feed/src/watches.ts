import { existsSync, type FSWatcher, lstatSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';

/** A look-up can depend on thousands of folders, and the system has only so many watches. */
const MOST_FOLDERS_EACH = 64;
/** Stands for every name in a folder. */
const ANY = '';
/** Other systems may hold back the events of a file for as long as its writer keeps it open. */
const HEARS_EVERY_WRITE = process.platform === 'linux';

/** What to be told about. */
export interface Watched {
  files: readonly string[];
  folders?: readonly string[];
}

interface Listener {
  /** The names that matter to it, by folder. */
  names: Map<string, Set<string>>;
  wake(): void;
}

interface Folder {
  watcher?: FSWatcher;
  listeners: Set<Listener>;
}

/** Some paths that are being watched. */
interface Watching {
  /** Whether a change to any of them can be expected to give an event. */
  isSound(): boolean;
  stop(): void;
}

const isWatched = ({ watcher }: Folder): boolean => watcher !== undefined;

/** A write by way of another name gives an event in that name's folder alone. */
function hasOtherNames(path: string): boolean {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats !== undefined && (stats.isSymbolicLink() || stats.nlink > 1);
  } catch {
    return true;
  }
}

/**
 * File events. A watch that fails or runs out leaves its paths to the timer.
 * Folders are watched, since a watch on a file goes silent once the file is replaced.
 */
export class Watches {
  readonly #folders = new Map<string, Folder>();

  /** Calls `wake` when one of these may have changed. */
  add({ files, folders = [] }: Watched, wake: () => void): Watching {
    const listener: Listener = { names: new Map(), wake };
    let isCovered: boolean | undefined;
    const heed = (path: string, name: string): void => {
      const names = listener.names.get(path);
      if (names) names.add(name);
      else if (listener.names.size === MOST_FOLDERS_EACH) isCovered = false;
      else if (existsSync(path) || path === dirname(path)) listener.names.set(path, new Set([name]));
      else heed(dirname(path), basename(path));
    };
    for (const file of files) heed(dirname(file), basename(file));
    for (const folder of folders) heed(folder, ANY);

    const watched = Array.from(listener.names.keys(), (path) => {
      const folder = this.#folders.get(path) ?? { listeners: new Set() };
      this.#folders.set(path, folder);
      folder.listeners.add(listener);
      if (!folder.watcher) this.#start(path, folder);
      return folder;
    });
    return {
      isSound() {
        isCovered ??= HEARS_EVERY_WRITE && !files.some(hasOtherNames);
        return isCovered && watched.every(isWatched);
      },
      stop: () => {
        for (const path of listener.names.keys()) this.#leave(path, listener);
      },
    };
  }

  #leave(path: string, listener: Listener): void {
    const folder = this.#folders.get(path);
    if (!folder?.listeners.delete(listener) || folder.listeners.size > 0) return;
    folder.watcher?.close();
    this.#folders.delete(path);
  }

  #start(path: string, folder: Folder): void {
    const stop = (): void => {
      folder.watcher?.close();
      folder.watcher = undefined;
    };
    try {
      folder.watcher = watch(path, { persistent: false }, (event, name) => {
        // The folder's own name says that it was moved or removed, and another may be in its place.
        const isGone = event === 'rename' && name === basename(path);
        if (isGone) {
          stop();
          this.#start(path, folder);
        }
        for (const { names, wake } of [...folder.listeners]) {
          const wanted = names.get(path);
          if (isGone || wanted?.has(name ?? ANY) || (event === 'rename' && wanted?.has(ANY))) wake();
        }
      }).on('error', stop);
    } catch {
      // The timer still checks these files.
    }
  }
}

/** One source's watches, which move with its files. */
export class Watch {
  readonly #watches?: Watches;
  readonly #wake: () => void;
  #watching?: Watching;
  #isDeaf = false;

  constructor(watches: Watches | undefined, wake: () => void) {
    this.#watches = watches;
    this.#wake = () => {
      this.#isDeaf = false;
      wake();
    };
  }

  /** Whether it can be relied on to tell of a change. */
  get isSound(): boolean {
    return !this.#isDeaf && this.#watching?.isSound() === true;
  }

  /** It has missed a change, as on a network drive. It is not relied on until it next gives an event. */
  doubt(): void {
    this.#isDeaf = true;
  }

  /** Watches these instead of the earlier ones. With none, it stops. */
  set(watched?: Watched): void {
    const before = this.#watching;
    // A folder in both sets keeps its watcher, and so misses no event.
    this.#watching = watched && this.#watches?.add(watched, this.#wake);
    before?.stop();
  }
}
