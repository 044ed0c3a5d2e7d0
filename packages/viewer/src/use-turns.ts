import type { Turn } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { useCallback, useRef } from 'react';
import { client, isCursorError } from './client.ts';
import { type Answer, useAnswer } from './use-answer.ts';

const [FIRST_PAGE, LATER_PAGES] = [10, 200];

/** A session's latest turns. */
export interface TurnLog {
  /** Newest first. */
  turns: Turn[];
  /** Null if these are all. */
  cursor: string | null;
}

type IsEnough = (turns: Turn[]) => boolean;

/** Reads from the end, since an undo can change any turn. Once it meets a known turn, the older ones are known too. */
async function readTurns(session: SessionName, isEnough: IsEnough, signal: AbortSignal, known?: TurnLog) {
  const log: TurnLog = { turns: [], cursor: null };
  do {
    const page = await client.turns(session, {
      cursor: log.cursor,
      limit: log.cursor ? LATER_PAGES : FIRST_PAGE,
      signal,
    });
    const met = known?.turns.findIndex(({ id }) => id === page.turns[0]?.id) ?? -1;
    const older = known && met >= 0 ? known.turns.slice(met + 1) : [];
    log.turns = log.turns.concat(page.turns.toReversed(), older);
    log.cursor = known && older.length > 0 ? known.cursor : page.cursor;
  } while (log.cursor && !isEnough(log.turns));
  return log;
}

/** As many of a session's turns as `isEnough` wants. They are brought up to date when `version` changes. */
export function useTurns(session: SessionName, isEnough: IsEnough, version: unknown): Answer<TurnLog> {
  const known = useRef<TurnLog>(undefined);
  const ask = useCallback(
    async (signal: AbortSignal) => {
      known.current = await readTurns(session, isEnough, signal, known.current).catch((error) => {
        if (isCursorError(error)) return readTurns(session, isEnough, signal);
        throw error;
      });
      return known.current;
    },
    [session, isEnough],
  );
  return useAnswer(ask, version);
}
