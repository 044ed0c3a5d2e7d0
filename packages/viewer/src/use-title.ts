import { createContext, use, useEffect } from 'react';

/** How many sessions wait for their person. */
export const WaitingCount = createContext(0);

/** Names the tab, after the number of sessions that wait. Undefined leaves that to another part of the page. */
export function useTitle(title: string | undefined): void {
  const waiting = use(WaitingCount);
  useEffect(() => {
    if (title !== undefined) document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${title && `${title} · `}Turntail`;
  }, [title, waiting]);
}
