import type { SessionName } from '@turntail/http/client';
import { createContext, type UIEvent, use, useCallback } from 'react';
import type { Remembered } from '../reading/remembered.ts';

/** What an entry knows of the list that it is in. */
export interface Surroundings {
  session: SessionName;
  cwd?: string;
  /** What outlasts an entry's elements. */
  remembered: Remembered;
  /** Tells the list that an entry is about to grow for the reader's sake, so that it does not scroll to its new end. */
  keepPlace(options?: { stopFollowing?: boolean }): void;
}

/** Given by the list to its entries. */
export const ListContext = createContext<Surroundings | undefined>(undefined);

/** The list around an entry. */
export function useList(): Surroundings {
  const list = use(ListContext);
  if (!list) throw new Error('An entry must be inside an EntryList.');
  return list;
}

const scrollersIn = (element: Element) => [...element.querySelectorAll('pre, table')];

/** Props for an element whose code, tables and outputs must be scrolled as they were when it was last mounted. */
export function useInnerScroll(key: string) {
  const { scrolls } = useList().remembered;
  const ref = useCallback(
    (element: HTMLElement | null) => {
      const saved = scrolls[key];
      if (!element || !saved) return;
      for (const [index, scroller] of scrollersIn(element).entries()) scroller.scrollTo(...(saved[index] ?? [0, 0]));
    },
    [scrolls, key],
  );
  const onScrollCapture = ({ currentTarget }: UIEvent) => {
    scrolls[key] = scrollersIn(currentTarget).map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
  };
  return { ref, onScrollCapture };
}
