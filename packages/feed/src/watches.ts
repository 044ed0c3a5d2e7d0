import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname } from 'node:path';

/** A look-up can depend on thousands of folders, and the system has only so many watches. */
const MOST_FOLDERS_EACH = 64;
/** Stands for every name in a folder. */
const ANY = '';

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

/**
 * File events, which only ever bring a check forward: a watch that fails or runs out costs time and nothing else.
 * Folders are watched, since a watch on a file goes silent once the file is replaced.
 */
export class Watches {
  readonly #folders = new Map<string, Folder>();

  /** Calls `wake` when one of these may have changed. Gives the function that stops it. */
  add({ files, folders = [] }: Watched, wake: () => void): () => void {
    const listener: Listener = { names: new Map(), wake };
    const heed = (path: string, name: string): void => {
      const names = listener.names.get(path);
      if (names) names.add(name);
      else if (listener.names.size < MOST_FOLDERS_EACH) listener.names.set(path, new Set([name]));
    };
    for (const file of files) heed(dirname(file), basename(file));
    for (const folder of folders) heed(folder, ANY);

    for (const path of listener.names.keys()) {
      const folder = this.#folders.get(path) ?? { listeners: new Set() };
      this.#folders.set(path, folder);
      folder.listeners.add(listener);
      if (!folder.watcher) this.#start(path, folder);
    }
    return () => {
      for (const path of listener.names.keys()) this.#leave(path, listener);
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
  #stop?: () => void;

  constructor(watches: Watches | undefined, wake: () => void) {
    this.#watches = watches;
    this.#wake = wake;
  }

  /** Watches these instead of the earlier ones. With none, it stops. */
  set(watched?: Watched): void {
    const stop = this.#stop;
    // A folder in both sets keeps its watcher, and so misses no event.
    this.#stop = watched && this.#watches?.add(watched, this.#wake);
    stop?.();
  }
}
