// A stretch is the run of entries that the list shows. It may start anywhere, and is live once it reaches the newest entries.
import type { Entry, Page } from '@turntail/core';
import type { Conversation } from '@turntail/feed/client';

/** Consecutive entries, and the ways on from both ends. */
export interface Stretch {
  entries: readonly Entry[];
  /** Whether it ends with the store's entries, and so changes with them. */
  isLive: boolean;
  /** The way to the entries before and after: a cursor, `true` if there are some and no cursor, or false if there are none. */
  older: string | boolean;
  newer: string | boolean;
}

/** One end of a stretch. */
export type Side = 'older' | 'newer';

type Live = Pick<Conversation, 'entries' | 'hasMore'>;

const indexIn = (entries: readonly Entry[], entry?: Entry) => entries.findIndex(({ id }) => id === entry?.id);

/** The store's entries alone. */
export const liveStretch = ({ entries, hasMore }: Live): Stretch => ({
  entries,
  isLive: true,
  older: hasMore,
  newer: false,
});

/** A page from the middle of a session. */
export const pageStretch = ({ entries, cursor, newer }: Page): Stretch => ({
  entries,
  isLive: false,
  older: cursor ?? false,
  newer: newer ?? false,
});

/** A stretch that is continued by the store's entries, if it reaches them. */
export function joined(stretch: Stretch, live: Live): Stretch {
  const end = indexIn(stretch.entries, live.entries[0]);
  if (end > 0)
    return { ...liveStretch(live), entries: [...stretch.entries.slice(0, end), ...live.entries], older: stretch.older };
  if (indexIn(live.entries, stretch.entries[0]) >= 0 || !live.hasMore) return liveStretch(live);
  return stretch.isLive ? { ...stretch, isLive: false, newer: true } : stretch;
}

/** A stretch with one more page, which may overlap its end. */
export function extended(stretch: Stretch, side: Side, page: Page): Stretch {
  const met = indexIn(page.entries, stretch.entries.at(side === 'older' ? 0 : -1));
  const entries =
    side === 'older'
      ? [...page.entries.slice(0, met < 0 ? undefined : met), ...stretch.entries]
      : [...stretch.entries, ...page.entries.slice(met + 1)];
  return { ...stretch, entries, [side]: pageStretch(page)[side] };
}

/**
 * The newest prompt of `before`, if `after` lacks it. It was undone for certain if something older is still there. Otherwise
 * the store may only have moved on.
 */
export function lostPrompt(
  before: readonly Entry[],
  after: readonly Entry[],
): { id: string; isUndone: boolean } | undefined {
  const place = Math.max(
    0,
    before.findLastIndex(({ role }) => role === 'user'),
  );
  const prompt = before[place];
  const ids = new Set(after.map(({ id }) => id));
  if (!prompt || before.slice(place).some(({ id }) => ids.has(id))) return undefined;
  return { id: prompt.id, isUndone: before.some(({ id }) => ids.has(id)) };
}
