import { existsSync, type FSWatcher, lstatSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';

/** A look-up can depend on thousands of folders, and the system has only so many watches. */
const MAX_FOLDERS_PER_WATCH = 64;
/** Stands for every name in a folder. */
const ANY_NAME = '';
/** Other systems may hold back the events of a file for as long as its writer keeps it open. */
export const REPORTS_EVERY_WRITE = process.platform === 'linux';

/** What to watch: changes to these files, and names that appear in or leave these folders. */
export interface WatchedPaths {
  files: readonly string[];
  folders: readonly string[];
}

/** Hears of an event in a folder. It has no name if the folder itself was moved or removed, or the system gave none. */
type Listener = (name: string | undefined, isRename: boolean, isGone: boolean) => void;

interface Folder {
  watcher?: FSWatcher;
  listeners: Set<Listener>;
}

/** The handle of some paths that are being watched. */
interface WatchHandle {
  /** Whether a change to any of them can be expected to give an event. */
  isReliable(): boolean;
  stop(): void;
}

/** Whether a file is a symbolic or hard link. A write through another of its names gives no event in this folder. */
function hasOtherNames(path: string): boolean {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats !== undefined && (stats.isSymbolicLink() || stats.nlink > 1);
  } catch {
    return true;
  }
}

/**
 * A feed's `fs.watch` handles, one for each folder. It watches folders because a watch on a file goes silent once the
 * file is replaced. Where a folder cannot be watched, the timer still checks its paths.
 */
export class FolderWatchers {
  readonly #folders = new Map<string, Folder>();
  /** The folders that are wanted and have no watcher. */
  readonly #failed = new Set<string>();

  /** Whether any folder could not be watched. */
  get hasFailures(): boolean {
    return this.#failed.size > 0;
  }

  /** Calls `onEvent` when one of these paths may have changed. A missing folder is watched through its nearest ancestor. */
  add({ files, folders }: WatchedPaths, onEvent: () => void): WatchHandle {
    /** The names that matter, by folder. */
    const wanted = new Map<string, Set<string>>();
    let isCovered: boolean | undefined;
    const addName = (path: string, name: string): void => {
      const names = wanted.get(path);
      if (names) names.add(name);
      else if (wanted.size === MAX_FOLDERS_PER_WATCH) isCovered = false;
      else if (existsSync(path) || path === dirname(path)) wanted.set(path, new Set([name]));
      else addName(dirname(path), basename(path));
    };
    for (const file of files) addName(dirname(file), basename(file));
    for (const folder of folders) addName(folder, ANY_NAME);

    const watched = Array.from(wanted, ([path, names]) =>
      this.addFolder(path, (name, isRename, isGone) => {
        if (isGone || names.has(name ?? ANY_NAME) || (isRename && names.has(ANY_NAME))) onEvent();
      }),
    );
    return {
      isReliable() {
        isCovered ??= REPORTS_EVERY_WRITE && !files.some(hasOtherNames);
        return isCovered && watched.every((handle) => handle.isReliable());
      },
      stop() {
        for (const handle of watched) handle.stop();
      },
    };
  }

  /** Tells a listener of every event in one folder. */
  addFolder(path: string, listener: Listener): WatchHandle {
    const folder = this.#folders.get(path) ?? { listeners: new Set() };
    this.#folders.set(path, folder);
    folder.listeners.add(listener);
    if (!folder.watcher) this.#start(path, folder);
    return { isReliable: () => folder.watcher !== undefined, stop: () => this.#leave(path, listener) };
  }

  #leave(path: string, listener: Listener): void {
    const folder = this.#folders.get(path);
    if (!folder?.listeners.delete(listener) || folder.listeners.size > 0) return;
    folder.watcher?.close();
    this.#folders.delete(path);
    this.#failed.delete(path);
  }

  #start(path: string, folder: Folder): void {
    const stop = (): void => {
      folder.watcher?.close();
      folder.watcher = undefined;
      this.#failed.add(path);
    };
    try {
      folder.watcher = watch(path, { persistent: false }, (event, name) => {
        // An event with the folder's own name means that it was moved or removed. Another may be in its place.
        const isGone = event === 'rename' && name === basename(path);
        if (isGone) {
          stop();
          this.#start(path, folder);
        }
        for (const listener of [...folder.listeners]) {
          listener(isGone ? undefined : (name ?? undefined), event === 'rename', isGone);
        }
      }).on('error', stop);
      this.#failed.delete(path);
    } catch {
      // The timer still checks these files.
      this.#failed.add(path);
    }
  }
}

/** The watch of one session. Its set of paths can be replaced. */
export class PathWatch {
  readonly #watchers?: FolderWatchers;
  readonly #onEvent: () => void;
  #handle?: WatchHandle;
  #hasMissedEvent = false;

  constructor(watchers: FolderWatchers | undefined, onEvent: () => void) {
    this.#watchers = watchers;
    this.#onEvent = () => {
      this.#hasMissedEvent = false;
      onEvent();
    };
  }

  /** Whether every change to its paths can be expected to give an event. */
  get isReliable(): boolean {
    return !this.#hasMissedEvent && this.#handle?.isReliable() === true;
  }

  /** Call this when it has missed a change, as on a network drive. It counts as unreliable until its next event. */
  markUnreliable(): void {
    this.#hasMissedEvent = true;
  }

  /** Replaces the watched paths. Without an argument, it stops watching. */
  set(watched?: WatchedPaths): void {
    const before = this.#handle;
    // Adding before stopping lets a folder that is in both sets keep its watcher, so that no event is missed.
    this.#handle = watched && this.#watchers?.add(watched, this.#onEvent);
    before?.stop();
  }
}
