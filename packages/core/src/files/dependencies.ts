// A feed repeats a look-up only when a path that it depended on has changed. Those paths are gathered here, from
// the file functions themselves, so that no provider has to keep a second account of where it looks.
import type { AsyncLocalStorage } from 'node:async_hooks';

interface Recording {
  listeners: AsyncLocalStorage<(path: string) => void>;
  lookups: number;
}

// A registered symbol is the same in every copy of this package.
const RECORDING = Symbol.for('turntail.dependencies');
const shared = globalThis as { [RECORDING]?: Recording };

/**
 * Says that what is about to be found depends on a file or folder, which need not exist. `Files` and `statOf` say so
 * by themselves; a provider that reads a path in another way calls this first.
 */
export function dependOn(path: string): void {
  shared[RECORDING]?.listeners.getStore()?.(path);
}

/** Runs a look-up, and tells `listener` of each path just before the look-up reads it. */
export async function withDependencies<T>(lookup: () => Promise<T>, listener: (path: string) => void): Promise<T> {
  const { AsyncLocalStorage } = process.getBuiltinModule('node:async_hooks');
  shared[RECORDING] ??= { listeners: new AsyncLocalStorage(), lookups: 0 };
  const recording = shared[RECORDING];
  // A timer that the look-up starts inherits its context, and outlives it.
  let isRunning = true;
  recording.lookups++;
  try {
    return await recording.listeners.run((path) => isRunning && listener(path), lookup);
  } finally {
    isRunning = false;
    // Before Node 24, every promise in the process is slower for as long as a storage is enabled.
    if (--recording.lookups === 0) recording.listeners.disable();
  }
}
