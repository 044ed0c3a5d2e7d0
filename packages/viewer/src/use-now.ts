import { useSyncExternalStore } from 'react';

const TICK_MS = 30_000;

const clock = new EventTarget();
let now = Date.now();
setInterval(() => {
  now = Date.now();
  clock.dispatchEvent(new Event('tick'));
}, TICK_MS);

function subscribe(listener: () => void): () => void {
  clock.addEventListener('tick', listener);
  return () => clock.removeEventListener('tick', listener);
}

/** The time, to within half a minute. */
export const useNow = (): number => useSyncExternalStore(subscribe, () => now);
