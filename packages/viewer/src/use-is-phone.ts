import { useSyncExternalStore } from 'react';

const narrow = matchMedia('(max-width: 720px)');

function subscribe(listener: () => void): () => void {
  narrow.addEventListener('change', listener);
  return () => narrow.removeEventListener('change', listener);
}

/** Whether the style sheet shows one pane at a time. */
export const useIsPhone = (): boolean => useSyncExternalStore(subscribe, () => narrow.matches);
