import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname } from 'node:path';

type Listener = () => void;

interface Folder {
  watcher?: FSWatcher;
  /** Listeners by the name of the file. */
  files: Map<string, Set<Listener>>;
}

/**
 * File events, which only ever bring a check forward: a watch that fails or runs out costs time and nothing else.
 * Folders are watched, since a watch on a file goes silent once the file is replaced.
 */
export class Watches {
  readonly #folders = new Map<string, Folder>();

  /** Calls a listener when a file may have changed. Gives the function that stops it. */
  add(path: string, listener: Listener): () => void {
    const [parent, name] = [dirname(path), basename(path)];
    const folder = this.#folders.get(parent) ?? this.#open(parent);
    const listeners = folder.files.get(name) ?? new Set();
    folder.files.set(name, listeners.add(listener));

    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) folder.files.delete(name);
      if (folder.files.size > 0) return;
      folder.watcher?.close();
      this.#folders.delete(parent);
    };
  }

  #open(path: string): Folder {
    const folder: Folder = { files: new Map() };
    this.#folders.set(path, folder);
    try {
      folder.watcher = watch(path, { persistent: false }, (_event, name) => {
        for (const listener of folder.files.get(name ?? '') ?? []) listener();
      }).on('error', () => folder.watcher?.close());
    } catch {
      // The timer still checks these files.
    }
    return folder;
  }
}
