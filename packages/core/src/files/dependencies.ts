// A feed repeats a look-up only when a path that it depended on has changed. The file functions report those paths
// here, so that no provider has to keep its own list of where it looks.
import type { AsyncLocalStorage } from 'node:async_hooks';

/**
 * When a write to a path can be read. In a plain file it is `immediate`: as soon as the file's status shows it.
 * In a database's log it is `delayed`, so a feed repeats a look-up that closely followed the write.
 * Below a folder whose files the look-up did not all report, it is `unseen`, so a feed repeats the look-up now and then.
 */
export type WriteVisibility = 'immediate' | 'delayed' | 'unseen';

interface Recording {
  /** An earlier release of this package calls a listener with the path alone. */
  listeners: AsyncLocalStorage<(path: string, visibility?: WriteVisibility) => void>;
  lookups: number;
}

// A registered symbol is the same in every copy of this package.
const RECORDING = Symbol.for('turntail.dependencies');
const shared = globalThis as { [RECORDING]?: Recording };

/**
 * Says that what is about to be found depends on a file or folder, which need not exist. `Files` and `statOf` say so
 * by themselves; a provider that reads a path in another way calls this first. Writes count as `delayed` by default.
 */
export function dependOn(path: string, visibility?: WriteVisibility): void {
  shared[RECORDING]?.listeners.getStore()?.(path, visibility);
}

/** Whether a feed is running this look-up, and will repeat it when a path that it depends on changes. */
export const isFollowed = (): boolean => shared[RECORDING]?.listeners.getStore() !== undefined;

/** Runs a part of a look-up whose paths a feed need not watch. */
export function withoutDependencies<T>(part: () => T): T {
  const recording = shared[RECORDING];
  return recording && isFollowed() ? recording.listeners.run(() => {}, part) : part();
}

/** Runs a look-up, and tells `listener` of each path just before the look-up reads it. */
export async function withDependencies<T>(
  lookup: () => Promise<T>,
  listener: (path: string, visibility: WriteVisibility) => void,
): Promise<T> {
  const { AsyncLocalStorage } = process.getBuiltinModule('node:async_hooks');
  shared[RECORDING] ??= { listeners: new AsyncLocalStorage(), lookups: 0 };
  const recording = shared[RECORDING];
  // A timer that the look-up starts inherits its context, and outlives it.
  let isRunning = true;
  recording.lookups++;
  try {
    return await recording.listeners.run(
      (path, visibility = 'delayed') => isRunning && listener(path, visibility),
      lookup,
    );
  } finally {
    isRunning = false;
    // Before Node 24, every promise in the process is slower for as long as a storage is enabled.
    if (--recording.lookups === 0) recording.listeners.disable();
  }
}
