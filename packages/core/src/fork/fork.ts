import { HistoryError, quote } from '../model/errors.ts';
import type { Abortable } from '../model/options.ts';
import type { SessionRef } from '../model/session.ts';
import { checkName } from '../reader/arguments.ts';
import { type Reader, sourceOf } from '../reader/reader.ts';
import { turns } from '../reader/turns.ts';
import type { OpenSession } from '../walk/source.ts';

/** A new session, for the host to write. Its files hold the hidden records too, so they are not for a browser. */
export interface ForkPlan {
  /** The id by which the agent resumes it. */
  id: string;
  files: PlannedFile[];
}

/** A file that does not exist yet. */
export interface PlannedFile {
  /** Absolute, and where the agent will look for it. */
  path: string;
  bytes: Uint8Array;
}

/** Opens a session, once it is known to be this provider's and to have this turn, finished, on its active branch. */
export async function openToFork(
  provider: string,
  reader: Reader,
  ref: SessionRef,
  turnId: string,
  { signal }: Abortable = {},
): Promise<OpenSession> {
  const source = sourceOf(reader);
  checkName('turnId', turnId);
  if (source.provider !== provider) {
    throw new HistoryError('invalid_argument', `This forkAt needs a reader of ${provider}, not of ${source.provider}.`);
  }

  let cursor: string | null = null;
  do {
    const page = await turns(reader, ref, { cursor, limit: source.bounds.pageEntries, signal });
    const turn = page.turns.find(({ id }) => id === turnId);
    if (turn?.complete) return source.open(ref, { signal });
    if (turn) {
      throw new HistoryError(
        'invalid_argument',
        `Turn ${quote(turnId)} is not finished. Wait for it to end, or fork at the turn before it.`,
      );
    }
    cursor = page.cursor;
  } while (cursor);
  throw noSuchTurn(turnId);
}

/** The error for a turn that is not on the branch. */
export const noSuchTurn = (turnId: string): HistoryError =>
  new HistoryError(
    'not_found',
    `No turn ${quote(turnId)} in this session. It may have been undone. Ids come from turns().`,
  );
