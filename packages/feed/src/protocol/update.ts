import type { Entry, ErrorCode, Page, Session } from '@turntail/core';

/** Where the entries come from: the store, a running agent, or a running agent that was joined in mid-reply. */
export type SourceState = 'recorded' | 'live' | 'incomplete';

/** Why everything is sent again. Later releases may add reasons. */
export type ResetReason = 'opened' | 'branch' | 'rewritten' | 'session' | 'plan' | 'gap' | 'overflow' | 'recovered';

/** What a subscription delivers. Later releases may add types; ignore those that you do not know. */
export type Update =
  /** Replace everything. The first update of a readable session, unless `since` could be replayed. */
  | { type: 'reset'; revision: string; reason: ResetReason; state: SourceState; session: Session; page: Page }
  /**
   * In this order: drop `remove`, swap in those of `replace` that you hold, add `append` at the end. When an entry
   * appears in the middle, the entries after it are removed and appended again. `session` and `state` come when they
   * change.
   */
  | {
      type: 'change';
      revision: string;
      remove: string[];
      replace: Entry[];
      append: Entry[];
      session?: Session;
      state?: SourceState;
    }
  /** The answer to `older`. It comes in the stream, so that its order with respect to a reset is clear. */
  | { type: 'prepend'; revision: string; page: Page }
  /** Drop everything. The feed keeps trying, and sends a `reset` when the session can be read again. */
  | { type: 'unavailable'; code: ErrorCode; message: string };

/** The entries after an update. It is pure, and untouched entries keep their identity. */
export function applyUpdate(entries: readonly Entry[], update: Update): readonly Entry[] {
  switch (update.type) {
    case 'reset':
      return update.page.entries;
    case 'prepend':
      return update.page.entries.length ? [...update.page.entries, ...entries] : entries;
    case 'unavailable':
      return [];
    case 'change': {
      if (update.remove.length + update.replace.length + update.append.length === 0) return entries;
      const removed = new Set(update.remove);
      const replaced = new Map(update.replace.map((entry) => [entry.id, entry]));
      const kept = entries.filter(({ id }) => !removed.has(id)).map((entry) => replaced.get(entry.id) ?? entry);
      return kept.concat(update.append);
    }
    default:
      return entries;
  }
}
