import type { LiveStore } from '@turntail/feed/client';

/** As much of a page as is needed, so that the client also runs where there is none. */
interface Page extends EventTarget {
  hidden: boolean;
}

/**
 * The same store, paused while the page is hidden. A store that its host has paused stays so. `keepAwake` is given a way
 * to listen to the store, and keeps it connected in a hidden page for as long as that listener lasts.
 */
export function whileVisible<T extends LiveStore<unknown>>(store: T) {
  const { document: page } = globalThis as { document?: Page };
  let isPausedByHost = false;
  const listeners = new Set<{ isWakeful: boolean }>();
  const isAsleep = () => page?.hidden && ![...listeners].some(({ isWakeful }) => isWakeful);
  const apply = () => (isPausedByHost || isAsleep() ? store.pause() : store.resume());
  const setPaused = (value: boolean) => () => {
    isPausedByHost = value;
    apply();
  };

  function listen(subscribe: () => () => void, isWakeful: boolean): () => void {
    const listener = { isWakeful };
    if (listeners.add(listener).size === 1) page?.addEventListener('visibilitychange', apply);
    if (listeners.size === 1 || isWakeful) apply();
    const unsubscribe = subscribe();
    return () => {
      if (!listeners.delete(listener)) return;
      unsubscribe();
      if (listeners.size === 0) page?.removeEventListener('visibilitychange', apply);
      else if (isWakeful) apply();
    };
  }

  return {
    store: {
      ...store,
      pause: setPaused(true),
      resume: setPaused(false),
      subscribe: (listener: () => void) => listen(() => store.subscribe(listener), false),
    },
    keepAwake: (subscribe: () => () => void) => listen(subscribe, true),
  };
}
