import { defaultRangeExtractor, type Range, useVirtualizer } from '@tanstack/react-virtual';
import type { Entry } from '@turntail/core';
import { ArrowDown } from 'lucide-react';
import { type KeyboardEvent, useCallback, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import { EntryView } from '../conversation/entry.tsx';
import { FilesChanged } from '../conversation/files-changed.tsx';
import { ListContext, type Surroundings } from '../conversation/list-context.ts';
import { isFocusLost } from '../focus.ts';
import { END, type Place } from './remembered.ts';
import type { Side, Stretch } from './stretch.ts';
import { goalAt, type Target, useFound } from './use-found.ts';
import { AT_END_PX, usePlace } from './use-place.ts';
import { useTurnEnds } from './use-turn-ends.ts';

const LOAD_WITHIN_PX = 800;

interface Props extends Omit<Surroundings, 'keepPlace'> {
  stretch: Stretch;
  target?: Target;
  /** Where to open. Without it, the list opens at its target or its end. */
  place?: Place;
  /** Whether the agent may still be at work, so that a call without a result may be running. */
  isAlive: boolean;
  load(side: Side): void;
  onPlace(place: Place): void;
}

/** Entries, of which only those near the screen are mounted. */
export function EntryList({ session, cwd, remembered, stretch, target, place, isAlive, load, onPlace }: Props) {
  const { entries, isLive } = stretch;
  const scroller = useRef<HTMLElement>(null);
  // The entries among which one last grew at the reader's request. Until they change, the end does not pull.
  const [heldIn, setHeldIn] = useState<readonly Entry[]>();
  const isHeld = heldIn === entries;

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
    paddingEnd: 56,
    anchorTo: isHeld ? 'start' : 'end',
    scrollEndThreshold: AT_END_PX,
  });
  const rows = list.getVirtualItems();

  const initial = place ?? (target && focusedIndex >= 0 ? goalAt(target) : END);
  const { go, sense, stopFollowing } = usePlace({ scroller, list, entries, isLive, isHeld, initial, onPlace });
  useFound(scroller, target, () => target && !place && go(goalAt(target)));
  const turnEnds = useTurnEnds(session, stretch);

  const hold = useRef<Surroundings['keepPlace']>(undefined);
  useEffect(() => {
    hold.current = (options) => {
      list.cancelScroll();
      if (options?.stopFollowing) stopFollowing();
      setHeldIn(entries);
    };
  });
  const surroundings = useMemo<Surroundings>(
    () => ({ session, cwd, remembered, keepPlace: (options) => hold.current?.(options) }),
    [session, cwd, remembered],
  );

  const hasRows = rows.length > 0;
  useEffect(() => {
    // Someone who steps through a panel's links stays in it, and a page that has only been loaded moves nothing.
    const takesFocus = target ? !document.activeElement?.closest('.panel') : isFocusLost();
    if (!hasRows || !takesFocus || !navigator.userActivation.hasBeenActive) return;
    const article = scroller.current?.querySelector<HTMLElement>('article[aria-current=true]');
    (article ?? scroller.current)?.focus({ preventScroll: true });
  }, [hasRows]);

  const loadNear = useEffectEvent(() => {
    if (scroller.current && scroller.current.scrollTop < LOAD_WITHIN_PX) load('older');
    if (list.isAtEnd(LOAD_WITHIN_PX)) load('newer');
  });
  useEffect(() => loadNear(), [list.range?.startIndex, list.isScrolling, stretch]);

  // The browser animates these two keys, and stops short when an entry on the way is measured.
  const jump = (event: KeyboardEvent) => {
    if (event.key !== 'Home' && event.key !== 'End') return;
    event.preventDefault();
    stopFollowing();
    if (event.key === 'Home') list.scrollToOffset(0);
    else if (isLive) go();
    else list.scrollToIndex(entries.length - 1);
  };
  const toEnd = () => {
    scroller.current?.focus();
    go();
  };
  const lastPrompt = isLive ? entries.findLastIndex(({ role }) => role === 'user') : entries.length;

  return (
    <ListContext value={surroundings}>
      {isLive && !list.isAtEnd(200) && (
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
        onScroll={sense}
        onFocus={({ target: element }) => setFocused(element.closest<HTMLElement>('.slot')?.dataset.id)}
      >
        <div style={{ height: list.getTotalSize() }}>
          {rows.map(({ key, index, start }) => {
            const entry = entries[index];
            const end = entry && turnEnds.get(entry.id);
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
                  <EntryView
                    entry={entry}
                    target={entry.id === target?.entry ? target : undefined}
                    mayRun={isAlive && index > lastPrompt}
                  />
                  {end && <FilesChanged {...end} />}
                </div>
              )
            );
          })}
        </div>
      </section>
    </ListContext>
  );
}
