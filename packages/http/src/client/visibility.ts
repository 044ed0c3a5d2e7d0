import type { LiveStore } from '@turntail/feed/client';

/** As much of a page as is needed, so that the client also runs where there is none. */
interface Page extends EventTarget {
  hidden: boolean;
}

/** The same store, paused while the page is hidden. A store that its host has paused stays so. */
export function whileVisible<T extends LiveStore<unknown>>(store: T): T {
  const { document: page } = globalThis as { document?: Page };
  let isPausedByHost = false;
  let listeners = 0;
  const apply = () => (isPausedByHost || page?.hidden ? store.pause() : store.resume());
  const setPaused = (value: boolean) => () => {
    isPausedByHost = value;
    apply();
  };

  return {
    ...store,
    pause: setPaused(true),
    resume: setPaused(false),
    subscribe(listener: () => void) {
      if (listeners++ === 0) {
        page?.addEventListener('visibilitychange', apply);
        apply();
      }
      let unsubscribe: (() => void) | undefined = store.subscribe(listener);
      return () => {
        if (!unsubscribe) return;
        unsubscribe();
        unsubscribe = undefined;
        if (--listeners === 0) page?.removeEventListener('visibilitychange', apply);
      };
    },
  };
}
