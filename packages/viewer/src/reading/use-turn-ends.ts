import { activityOf, type Entry, type Turn } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { useCallback, useMemo } from 'react';
import type { Destination } from '../route.tsx';
import { useTurns } from '../use-turns.ts';
import type { Stretch } from './stretch.ts';

/** Turns are read from the end, so showing the files of an older one would cost a read of much of a huge session. */
const MOST_TURNS = 2000;

const isPrompt = ({ role }: Entry) => role === 'user';

/** A finished turn that changed files. */
export interface TurnEnd {
  turn: Turn;
  /** The last call that changed each path, as far as the list holds the calls. */
  calls: Map<string, Pick<Destination, 'at' | 'call'>>;
}

/** The finished turns that changed files, each by the id of its last entry. */
export function useTurnEnds(session: SessionName, { entries, isLive }: Stretch): Map<string, TurnEnd> {
  const [first, last] = [entries.find(isPrompt)?.id, entries.findLast(isPrompt)?.id];
  const isEnough = useCallback(
    (turns: Turn[]) => !first || turns.length >= MOST_TURNS || turns.slice(0, -1).some(({ id }) => id === first),
    [first],
  );
  const version = activityOf(entries) === 'idle' ? entries.at(-1)?.id : last;
  const turns = useTurns(session, isEnough, version).value?.turns;

  return useMemo(() => {
    const before = new Map(turns?.map(({ id }, index) => [id, turns[index + 1]]));
    const newest = isLive && (!last || turns?.[0]?.id === last) ? turns?.[0] : undefined;
    const ends = new Map<string, TurnEnd>();
    let calls: TurnEnd['calls'] = new Map();
    for (const [index, entry] of entries.entries()) {
      for (const { id, status, changes = [] } of entry.role === 'assistant' ? entry.tools : []) {
        if (status === 'ok') for (const { path } of changes) calls.set(path, { at: entry.id, call: id });
      }
      const next = entries[index + 1];
      const turn = next ? before.get(next.id) : newest;
      if (turn?.complete && turn.files) ends.set(entry.id, { turn, calls });
      if (turn) calls = new Map();
    }
    return ends;
  }, [turns, entries, isLive, last]);
}
