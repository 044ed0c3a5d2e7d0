import type { Entry, ErrorCode, Page, PlanItem, Session } from '@turntail/core';
import { applyUpdate, type SourceState, type Update } from '../protocol/update.ts';

/**
 * How current a store is. `live`, `recorded` and `incomplete` say where its entries come from while it is connected.
 * `disconnected` covers a lost connection and a session that cannot be read; `error` says which.
 */
export type Status = SourceState | 'synchronizing' | 'paused' | 'disconnected';

/** What a store holds at one moment. It is never changed, only replaced. */
export interface Conversation {
  status: Status;
  /** Oldest first. An entry stays the same object until its content changes. */
  entries: readonly Entry[];
  session?: Session;
  plan?: PlanItem[];
  branch?: Page['branch'];
  /** What was skipped in the pages since the last reset, added up by code. */
  diagnostics: Readonly<Page['diagnostics']>;
  /** Whether the session has entries before these. */
  hasMore: boolean;
  /** Whether the store has reached its limits, so that `older` can add no more. */
  isFull: boolean;
  isLoadingOlder: boolean;
  /** Why it is disconnected. There is a code if the feed gave the reason. */
  error?: { code?: ErrorCode; message: string };
}

/** What a store holds at most. Sizes are UTF-8 bytes, as serialized. */
export interface StoreLimits {
  /** Default 20,000. Past this or `bytes`, the oldest entries go. */
  entries: number;
  /** Default 32 MiB, of which `provisionalBytes` are set aside. */
  bytes: number;
  /** Default 16. Past this or `provisionalBytes`, the oldest provisional entries go, and it is `incomplete`. */
  provisionalEntries: number;
  /** Default 1 MiB. */
  provisionalBytes: number;
}

/** What a store holds after the updates so far. */
export interface HeldConversation extends Omit<Conversation, 'status' | 'isLoadingOlder'> {
  revision?: string;
  state?: SourceState;
  /** The ids of provisional entries that were dropped for lack of room, until the feed removes them. */
  dropped: readonly string[];
}

/** What a store holds before the first update. */
export const EMPTY_CONVERSATION: HeldConversation = {
  entries: [],
  diagnostics: [],
  hasMore: false,
  isFull: false,
  dropped: [],
};

const encoder = new TextEncoder();
const sizes = new WeakMap<Entry, number>();

function sizeOf(entry: Entry): number {
  const size = sizes.get(entry) ?? encoder.encode(JSON.stringify(entry)).length;
  sizes.set(entry, size);
  return size;
}

/** What is held after an update, within the limits. */
export function applyWithinLimits(held: HeldConversation, update: Update, limits: StoreLimits): HeldConversation {
  switch (update.type) {
    case 'unavailable':
      return { ...EMPTY_CONVERSATION, error: { code: update.code, message: update.message } };
    case 'reset': {
      const { revision, state, session, page } = update;
      const { hasMore, plan, branch, diagnostics } = page;
      const entries = reuseUnchanged(held.entries, page.entries);
      return trim(
        { ...EMPTY_CONVERSATION, revision, state, session, plan, branch, diagnostics, hasMore, entries },
        limits,
      );
    }
    case 'change': {
      const { revision, state = held.state, session = held.session, remove } = update;
      const moved = remove.length > 0 ? { ...update, append: reuseUnchanged(held.entries, update.append) } : update;
      const dropped = held.dropped.filter((id) => !remove.includes(id));
      return trim({ ...held, revision, state, session, dropped, entries: applyUpdate(held.entries, moved) }, limits);
    }
    case 'prepend': {
      const { revision, page } = update;
      // Once the oldest entries have been dropped, an older page would leave a gap.
      if (held.isFull) return { ...held, revision };
      const entries = applyUpdate(held.entries, update);
      const diagnostics = addUp(held.diagnostics, page.diagnostics);
      return trim({ ...held, revision, hasMore: page.hasMore, entries, diagnostics }, limits);
    }
    default:
      return held;
  }
}

function addUp(held: HeldConversation['diagnostics'], more: Page['diagnostics']): HeldConversation['diagnostics'] {
  if (more.length === 0) return held;
  const counts = new Map<string, number>();
  for (const { code, count } of [...held, ...more]) counts.set(code, (counts.get(code) ?? 0) + count);
  return Array.from(counts, ([code, count]) => ({ code, count }));
}

/** The entries, with the old object in place of each one that has only been sent again. */
function reuseUnchanged(old: readonly Entry[], entries: Entry[]): Entry[] {
  const byId = new Map(old.map((entry) => [entry.id, entry]));
  return entries.map((entry) => {
    const known = byId.get(entry.id);
    return known && JSON.stringify(known) === JSON.stringify(entry) ? known : entry;
  });
}

function trim(held: HeldConversation, limits: StoreLimits): HeldConversation {
  const room = { ...limits, bytes: limits.bytes - limits.provisionalBytes };
  const dropped = new Set<string>();
  const cut = held.entries.findLastIndex((entry) => {
    if (entry.role === 'assistant' && entry.provisional) {
      room.provisionalBytes -= sizeOf(entry);
      if (--room.provisionalEntries < 0 || room.provisionalBytes < 0) return void dropped.add(entry.id);
    } else room.bytes -= sizeOf(entry);
    return --room.entries < 0 || room.bytes < 0;
  });
  if (cut < 0 && dropped.size === 0) return held;
  const entries = held.entries.slice(cut + 1).filter(({ id }) => !dropped.has(id));
  return { ...held, entries, dropped: [...held.dropped, ...dropped], ...(cut >= 0 && { hasMore: true, isFull: true }) };
}
