import type { Page, View } from '@turntail/core';
import type { Conversation, ConversationStore } from '@turntail/feed/client';
import type { SessionName } from '@turntail/http/client';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { client, codeOf, isCursorError, messageOf } from '../client.ts';
import { extended, joined, liveStretch, lostPrompt, pageStretch, type Side, type Stretch } from './stretch.ts';

interface Options {
  session: SessionName;
  view?: View;
  store: ConversationStore;
  held: Conversation;
  /** The id or anchor of the entry to start at. Without one, it starts at the end. */
  start?: string;
  /** The entry that is being read, or undefined while the end is followed. */
  reading(): string | undefined;
}

/** An anchor ends in its entry's id. */
export const entryOf = (anchor: string): string => anchor.slice(anchor.lastIndexOf(' ') + 1);

/** The entries to show. It follows the store, reads on in both directions, and recovers from undos and old cursors. */
export function useStretch({ session, view, store, held, start, reading }: Options) {
  const [stretch, setStretch] = useState<Stretch | undefined>(() =>
    start === undefined || held.entries.some(({ id }) => id === entryOf(start)) ? liveStretch(held) : undefined,
  );
  const [diagnostics, setDiagnostics] = useState<Page['diagnostics']>();
  const [change, setChange] = useState<'undone' | 'gone'>();
  const [failure, setFailure] = useState<{ message: string; retry(): void }>();

  const [seen, setSeen] = useState(held.entries);
  if (seen !== held.entries) {
    setSeen(held.entries);
    const next = stretch && joined(stretch, held);
    // Someone who follows the end goes with it, however far it jumps, and holds no more than the store does.
    const goesAlong = stretch?.isLive && reading() === undefined && (!next?.isLive || held.isFull);
    setStretch(goesAlong ? liveStretch(held) : next);
  }

  const isBusy = useRef(false);
  async function attempt(work: () => Promise<void>): Promise<void> {
    setFailure(undefined);
    await work().catch((error) => setFailure({ message: messageOf(error), retry: () => void attempt(work) }));
  }

  /** Undefined if the entry is no longer in the conversation. */
  const pageAround = (around: string, limit?: number) =>
    client.page(session, { view, around, limit }).catch((error) => {
      if (codeOf(error) !== 'not_found') throw error;
    });

  async function openAt(anchor: string | undefined): Promise<void> {
    const page = anchor === undefined ? undefined : await pageAround(anchor);
    const live = store.getSnapshot();
    setStretch(page ? joined(pageStretch(page), live) : liveStretch(live));
    setDiagnostics(page?.diagnostics);
    if (anchor !== undefined && !page) setChange('gone');
  }

  async function extend(from: Stretch, side: Side): Promise<void> {
    const cursor = from[side];
    const edge = from.entries.at(side === 'older' ? 0 : -1);
    if (!edge) return;
    const byCursor = async (cursor: string) =>
      client.page(session, { view, cursor }).catch((error) => {
        if (!isCursorError(error)) throw error;
      });
    const page = (typeof cursor === 'string' && (await byCursor(cursor))) || (await pageAround(edge.id));
    if (!page) {
      setChange('undone');
      return openAt(reading());
    }
    const isCurrent = (now?: Stretch): now is Stretch => now?.entries.at(side === 'older' ? 0 : -1)?.id === edge.id;
    setStretch((now) => (isCurrent(now) ? joined(extended(now, side, page), store.getSnapshot()) : now));
  }

  /** Asks for the next page on one side, unless there is none, or one is on its way or has failed. */
  function load(side: Side): void {
    if (!stretch?.[side] || isBusy.current || failure) return;
    if (side === 'older' && stretch.entries[0] === held.entries[0] && !held.isFull) {
      // The store says in its status when it is disconnected, and the next scroll tries again.
      if (!held.error) store.older().catch(() => undefined);
      return;
    }
    void attempt(async () => {
      isBusy.current = true;
      await extend(stretch, side).finally(() => {
        isBusy.current = false;
      });
    });
  }

  useEffect(() => {
    if (!stretch) void attempt(() => openAt(start));
  }, []);

  const onUndo = useEffectEvent(async () => {
    setChange('undone');
    if (stretch && !stretch.isLive) await openAt(reading());
  });
  const before = useRef(held.entries);
  useEffect(() => {
    const lost = lostPrompt(before.current, held.entries);
    before.current = held.entries;
    if (lost) void attempt(async () => (lost.isUndone || !(await pageAround(lost.id, 1)) ? onUndo() : undefined));
  }, [held.entries]);

  return {
    stretch,
    load,
    failure,
    change,
    dismiss: () => setChange(undefined),
    diagnostics: diagnostics ?? held.diagnostics,
  };
}
