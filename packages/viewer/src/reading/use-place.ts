// Keeps a list at its reader's place: at the end while they follow it, and otherwise at the entry that they are reading.
import type { Virtualizer } from '@tanstack/react-virtual';
import type { Entry } from '@turntail/core';
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { END, type Landmark, type Place } from './remembered.ts';

/** Scrolling down to within this distance of the end starts the following. */
export const AT_END_PX = 24;
/** Entries are measured as they are mounted, which moves those below. A scroll is done once nothing has moved for this long. */
const [STILL_FRAMES, MOST_FRAMES] = [4, 60];
const TAKES_OVER = ['wheel', 'touchstart', 'pointerdown', 'keydown'];

/** An entry to scroll to, and by how much to scroll once it is mounted. */
export interface Goal {
  id: string;
  distance(slot: HTMLElement, listTop: number): number;
}

interface Options {
  scroller: RefObject<HTMLElement | null>;
  list: Virtualizer<HTMLElement, Element>;
  entries: readonly Entry[];
  isLive: boolean;
  /** Set while an entry has grown at the reader's request, so that the end must not pull. */
  isHeld: boolean;
  initial: Place | Goal;
  onPlace(place: Place): void;
}

const slotsIn = (element: HTMLElement) => [...element.querySelectorAll<HTMLElement>('.slot')];

function placeIn(element: HTMLElement, entries: readonly Entry[]): Place | undefined {
  const frame = element.getBoundingClientRect();
  const landmarks = slotsIn(element).flatMap((slot): Landmark[] => {
    const { top, bottom, height } = slot.getBoundingClientRect();
    return bottom > frame.top + 1 && top < frame.bottom ? [[slot.dataset.id ?? '', top - frame.top, height]] : [];
  });
  const first = entries.findIndex(({ id }) => id === landmarks[0]?.[0]);
  if (first < 0) return undefined;
  const prompt = entries.findLast(({ role }, index) => index < first && role === 'user');
  return { landmarks: prompt ? [...landmarks, [prompt.id, 0, 1]] : landmarks, width: element.clientWidth };
}

function goalOf({ landmarks, width }: Place, entries: readonly Entry[], newWidth: number): Goal | undefined {
  const [id, top = 0, height = 1] =
    landmarks.find(([landmark]) => entries.some((entry) => entry.id === landmark)) ?? [];
  if (id === undefined) return undefined;
  return {
    id,
    distance(slot, listTop) {
      const now = slot.getBoundingClientRect();
      // At another width the text wraps anew, and the same share of the entry is left above the screen.
      return now.top - listTop - (top < 0 && width !== newWidth ? (top * now.height) / height : top);
    },
  };
}

/** Holds the place through new entries, a change of size and a remount, and reports it whenever it may have changed. */
export function usePlace({ scroller, list, entries, isLive, isHeld, initial, onPlace }: Options) {
  const [state] = useState(() => ({ place: END, isFollowing: false, top: 0, width: 0, height: 0, frame: 0 }));
  const latest = useRef(entries);

  function stopSettling(): void {
    cancelAnimationFrame(state.frame);
    state.frame = 0;
  }

  /** Whether the list's size has changed, and its observer has yet to say so. */
  const isResizing = ({ clientWidth, clientHeight }: HTMLElement) =>
    clientWidth !== state.width || clientHeight !== state.height;

  /** Reads where the reader has scrolled to. A scroll that a change of size has caused is not theirs. */
  function sense(): void {
    const element = scroller.current;
    if (!element || state.frame || isResizing(element)) return;
    const moved = element.scrollTop - state.top;
    const gap = element.scrollHeight - element.scrollTop - element.clientHeight;
    state.top = element.scrollTop;
    if (gap <= (moved > 0 ? AT_END_PX : 2)) state.isFollowing = isLive;
    else if (moved < -1 || (isHeld && moved > 1)) state.isFollowing = false;
    // Someone who has opened a row is reading it, although the next entry will take them along.
    const isReading = !state.isFollowing || (isHeld && gap > AT_END_PX);
    state.place = isReading ? (placeIn(element, entries) ?? state.place) : END;
    onPlace(state.place);
  }
  const senseLater = useEffectEvent(sense);

  /** Scrolls to a goal, or without one to the end. */
  function go(goal?: Goal): void {
    const element = scroller.current;
    if (!element) return;
    stopSettling();
    state.isFollowing = !goal;
    if (!goal) {
      list.scrollToEnd();
      state.top = element.scrollTop;
      return;
    }
    list.cancelScroll();
    const step = (frames: number, still: number) => {
      const slot = slotsIn(element).find(({ dataset }) => dataset.id === goal.id);
      const index = latest.current.findIndex(({ id }) => id === goal.id);
      const from = element.scrollTop;
      if (slot) element.scrollTop += goal.distance(slot, element.getBoundingClientRect().top);
      else element.scrollTop = list.getOffsetForIndex(index, 'start')?.[0] ?? from;
      state.top = element.scrollTop;
      // A place cannot be read during a change of size, so the goal is held until that is over.
      const stillNow = slot && !isResizing(element) && Math.abs(state.top - from) < 1 ? still + 1 : 0;
      const isDone = stillNow >= STILL_FRAMES || frames >= MOST_FRAMES;
      state.frame = isDone ? 0 : requestAnimationFrame(() => step(frames + 1, stillNow));
      if (isDone) senseLater();
    };
    step(0, 0);
  }

  const onResize = useEffectEvent((element: HTMLElement) => {
    const isRewrapped = element.clientWidth !== state.width;
    if (!isRewrapped && element.clientHeight === state.height) return;
    Object.assign(state, { width: element.clientWidth, height: element.clientHeight, top: element.scrollTop });
    const { isFollowing } = state;
    if (isFollowing && (!isHeld || state.place === END)) go();
    else if (isRewrapped && !state.frame) {
      go(goalOf(state.place, entries, state.width));
      state.isFollowing ||= isFollowing;
    }
  });

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    Object.assign(state, { width: element.clientWidth, height: element.clientHeight });
    go('id' in initial ? initial : goalOf(initial, entries, state.width));
    const observer = new ResizeObserver(() => onResize(element));
    observer.observe(element);
    return () => {
      observer.disconnect();
      stopSettling();
    };
  }, []);

  useEffect(() => {
    const element = scroller.current;
    for (const type of TAKES_OVER) element?.addEventListener(type, stopSettling, { passive: true });
    return () => {
      for (const type of TAKES_OVER) element?.removeEventListener(type, stopSettling);
    };
  }, []);

  const size = list.getTotalSize();
  useLayoutEffect(() => {
    const isReplaced = latest.current !== entries;
    latest.current = entries;
    // All that was on the screen is gone, as after an undo.
    if (isReplaced && !state.isFollowing && !state.frame && !goalOf(state.place, entries, state.width)) go();
    // Fewer entries pull the scroll position up, which is not the reader leaving the end.
    if (!isReplaced) sense();
    if (state.isFollowing && isLive && !isHeld && (isReplaced || !list.isAtEnd(1))) go();
  }, [entries, size]);
  useEffect(sense);

  return {
    go,
    sense,
    stopFollowing(): void {
      state.isFollowing = false;
    },
  };
}
