import { useVirtualizer } from '@tanstack/react-virtual';
import type { Entry } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { ArrowDown } from 'lucide-react';
import { type KeyboardEvent, useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { EntryView } from './entry.tsx';
import { createMemory, Memory } from './memory.ts';

const NEAR_START_PX = 800;
const NEAR_END_PX = 24;

interface Props {
  session: SessionName;
  entries: readonly Entry[];
  /** The entry to open at. Without one, the list opens at its end and follows it. */
  target?: string;
  older?(): Promise<void>;
  /** Called when the entry that was being read is no longer among the entries, as after a reset. */
  onPlaceLost?(id: string): void;
}

/** Entries, of which only those near the screen are mounted. */
export function EntryList({ session, entries, target, older, onPlaceLost }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [memory] = useState(createMemory);
  const list = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => entries[index]?.id ?? index, [entries]),
    estimateSize: () => 72,
    overscan: 6,
    paddingStart: 16,
    paddingEnd: 24,
    anchorTo: 'end',
    followOnAppend: !target,
    scrollEndThreshold: NEAR_END_PX,
  });
  const rows = list.getVirtualItems();

  useLayoutEffect(() => {
    const index = entries.findIndex(({ id }) => id === target);
    if (index >= 0) list.scrollToIndex(index, { align: 'center' });
    else list.scrollToEnd();
  }, []);

  // A notice or the plan can take room from the list, which would leave it short of its end and no longer following.
  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    let height = element.clientHeight;
    const observer = new ResizeObserver(() => {
      const wasAtEnd = element.scrollHeight - element.scrollTop - height <= NEAR_END_PX;
      if (wasAtEnd && element.clientHeight < height) element.scrollTop = element.scrollHeight;
      height = element.clientHeight;
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const reading = useRef<string>(undefined);
  useEffect(() => {
    const id = reading.current;
    if (id && !entries.some((entry) => entry.id === id)) {
      reading.current = undefined;
      list.scrollToEnd();
      onPlaceLost?.(id);
    }
  }, [entries]);
  useEffect(() => {
    reading.current = list.isAtEnd() ? undefined : entries[rows[rows.length >> 1]?.index ?? -1]?.id;
  });

  useEffect(() => {
    // A failure shows as the source's state, and the next scroll to the start tries again.
    if (scroller.current && scroller.current.scrollTop < NEAR_START_PX) older?.().catch(() => undefined);
  }, [list.range?.startIndex, list.isScrolling, entries, older]);

  // The browser animates these two keys, and stops short when an entry on the way is measured.
  const jump = (event: KeyboardEvent) => {
    if (event.key !== 'Home' && event.key !== 'End') return;
    event.preventDefault();
    if (event.key === 'Home') list.scrollToIndex(0);
    else list.scrollToEnd();
  };

  return (
    <Memory value={memory}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="entries" ref={scroller} tabIndex={0} aria-label="Entries" onKeyDown={jump}>
        <div style={{ height: list.getTotalSize() }}>
          {rows.map(({ key, index, start }) => {
            const entry = entries[index];
            return (
              entry && (
                <div key={key} ref={list.measureElement} data-index={index} className="slot" style={{ top: start }}>
                  <EntryView entry={entry} session={session} isTarget={entry.id === target} />
                </div>
              )
            );
          })}
        </div>
      </section>
      {!target && !list.isAtEnd(200) && (
        <button type="button" className="latest" onClick={() => list.scrollToEnd()}>
          <ArrowDown /> Latest
        </button>
      )}
    </Memory>
  );
}
