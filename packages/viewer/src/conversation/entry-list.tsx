import { defaultRangeExtractor, type Range, useVirtualizer } from '@tanstack/react-virtual';
import type { Entry } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { ArrowDown } from 'lucide-react';
import { type KeyboardEvent, useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { isFocusLost } from '../focus.ts';
import { EntryView } from './entry.tsx';
import { createMemory, Memory } from './memory.ts';

const LOAD_WITHIN_PX = 800;
const AT_END_PX = 24;
/** How much shows above the entry that the list opens at. */
const CONTEXT_PX = 160;

interface Props {
  session: SessionName;
  entries: readonly Entry[];
  /** Where to open. Without it, the list opens at its end. */
  target?: { entry: string; call?: string };
  /** Whether the last entry is the session's newest, so that the end is followed. */
  isLive: boolean;
  older?(): Promise<void>;
  newer?(): Promise<void>;
  /** Called when the entry that was being read is no longer among the entries, as after a reset. */
  onPlaceLost(id: string): void;
}

/** Entries, of which only those near the screen are mounted. */
export function EntryList({ session, entries, target, isLive, older, newer, onPlaceLost }: Props) {
  const scroller = useRef<HTMLElement>(null);
  // The entries among which one last grew at the reader's request. Until they change, the end does not pull.
  const [keptIn, setKeptIn] = useState<readonly Entry[]>();
  const latest = useRef(entries);
  const [memory] = useState(() => {
    const created = createMemory(() => setKeptIn(latest.current));
    if (target?.call) created.opened.add(target.call);
    return created;
  });
  // The page that reaches the live entries is one to read on into, not one to follow.
  const wasLive = useRef(false);
  useEffect(() => {
    [latest.current, wasLive.current] = [entries, isLive];
  });

  // The entry with the focus stays mounted, or scrolling would drop the focus.
  const [focused, setFocused] = useState(target?.entry);
  const focusedIndex = focused === undefined ? -1 : entries.findIndex(({ id }) => id === focused);
  const rangeExtractor = useCallback(
    (range: Range) => {
      const near = defaultRangeExtractor(range);
      return focusedIndex < 0 || near.includes(focusedIndex) ? near : [...near, focusedIndex].sort((a, b) => a - b);
    },
    [focusedIndex],
  );

  const list = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => entries[index]?.id ?? index, [entries]),
    estimateSize: () => 72,
    rangeExtractor,
    overscan: 6,
    paddingStart: 16,
    paddingEnd: target ? 72 : 24,
    scrollPaddingStart: CONTEXT_PX,
    anchorTo: keptIn === entries ? 'start' : 'end',
    followOnAppend: wasLive.current,
    scrollEndThreshold: AT_END_PX,
  });
  const rows = list.getVirtualItems();

  useLayoutEffect(() => {
    if (focusedIndex >= 0) list.scrollToIndex(focusedIndex, { align: 'start' });
    else list.scrollToEnd();
  }, []);

  const hasRows = rows.length > 0;
  useEffect(() => {
    // Someone who steps through a panel's links stays in it, and a page that has only been loaded moves nothing.
    const takesFocus = target ? !document.activeElement?.closest('.panel') : isFocusLost();
    if (!hasRows || !takesFocus || !navigator.userActivation.hasBeenActive) return;
    const article = scroller.current?.querySelector<HTMLElement>('article[aria-current=true]');
    (article ?? scroller.current)?.focus({ preventScroll: true });
  }, [hasRows]);

  // A notice or the plan can take room from the list, which would leave it short of its end and no longer following.
  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    let height = element.clientHeight;
    const observer = new ResizeObserver(() => {
      const wasAtEnd = element.scrollHeight - element.scrollTop - height <= AT_END_PX;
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
      onPlaceLost(id);
    }
  }, [entries]);
  useEffect(() => {
    reading.current = list.isAtEnd() ? undefined : entries[rows[rows.length >> 1]?.index ?? -1]?.id;
  });

  useEffect(() => {
    // A failure shows above the list, and the next scroll tries again.
    if (scroller.current && scroller.current.scrollTop < LOAD_WITHIN_PX) older?.().catch(() => undefined);
    if (list.isAtEnd(LOAD_WITHIN_PX)) newer?.().catch(() => undefined);
  }, [list.range?.startIndex, list.isScrolling, entries, older, newer]);

  // The browser animates these two keys, and stops short when an entry on the way is measured.
  const jump = (event: KeyboardEvent) => {
    if (event.key !== 'Home' && event.key !== 'End') return;
    event.preventDefault();
    if (event.key === 'Home') list.scrollToIndex(0);
    else if (isLive) list.scrollToEnd();
    else list.scrollToIndex(entries.length - 1);
  };
  const toEnd = () => {
    scroller.current?.focus();
    list.scrollToEnd();
  };

  return (
    <Memory value={memory}>
      {!target && !list.isAtEnd(200) && (
        <button type="button" className="latest" onClick={toEnd}>
          <ArrowDown /> Latest
        </button>
      )}
      <section
        id="entries"
        className="entries"
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        aria-label="Entries"
        onKeyDown={jump}
        onFocus={({ target: element }) => setFocused(element.closest<HTMLElement>('.slot')?.dataset.id)}
      >
        <div style={{ height: list.getTotalSize() }}>
          {rows.map(({ key, index, start }) => {
            const entry = entries[index];
            return (
              entry && (
                <div
                  key={key}
                  ref={list.measureElement}
                  data-index={index}
                  data-id={entry.id}
                  className="slot"
                  style={{ top: start }}
                >
                  <EntryView entry={entry} session={session} isTarget={entry.id === target?.entry} />
                </div>
              )
            );
          })}
        </div>
      </section>
    </Memory>
  );
}
