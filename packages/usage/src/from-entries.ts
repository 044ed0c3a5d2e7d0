// For a reader that supplies no billed requests. Its entries are the nearest thing: they cover only the active branch.
import type { Abortable, Session } from '@turntail/core';
import type { OpenSession } from '@turntail/core/internal';
import { isEntry } from '@turntail/core/provider';
import type { ReadRequests } from './ledger.ts';

/** The requests that a session's responses show or, if they show none, its own total. */
export const requestsFromEntries =
  (opened: OpenSession, session: Session, { signal }: Abortable): ReadRequests =>
  async (visit) => {
    const walk = opened.walk({ textOnly: true, signal });
    let hasCounts = false;
    for await (const step of walk) {
      const entry = isEntry(step) && step.role === 'assistant' ? opened.present(step, 'full') : undefined;
      if (entry?.role !== 'assistant' || (!entry.usage && session.usage)) continue;
      const { id, timestamp, model, usage } = entry;
      hasCounts ||= usage !== undefined;
      // An id is unique only in its session. A fork's copy has the same time and counts too.
      const key = JSON.stringify([id, timestamp ?? session.id, usage]);
      visit({ key, at: Date.parse(timestamp ?? '') || undefined, model, usage });
    }
    if (!hasCounts && session.usage) visit({ key: session.id, usage: session.usage, isTotal: true });
    return walk.diagnostics;
  };
