import { changesSince, HistoryError } from '@turntail/core';
import { type FoundSession, lengthOfCopy } from '@turntail/core/internal';
import { toRow } from './json.ts';
import type { ExportOptions } from './session.ts';

/** What earlier exports have written: a checkpoint for each session, by `provider/id`. */
export type ExportState = Map<string, string>;

/** A line of NDJSON that withdraws a session's rows from the `index` given as `dropFrom` on. Rows that replace them follow it. */
export interface DropRow {
  provider: string;
  session: string;
  dropFrom: number;
  /** The id of the last entry that stays, or null if none does. */
  keepThrough: string | null;
}

/** What `changedRows` takes. */
interface Options extends Pick<ExportOptions, 'signal' | 'onDiagnostics'> {
  state: ExportState;
  onEntry(): void;
}

/** The rows that bring earlier exports of a session up to date. It notes each step in `state` once its rows have been taken. */
export async function* changedRows(
  { reader, session, ref }: FoundSession,
  { state, signal, onDiagnostics, onEntry }: Options,
): AsyncGenerator<string> {
  const { provider, id } = session;
  const key = `${provider}/${id}`;
  let isFirstRow = true;
  for (let hasMore = true; hasMore; ) {
    const before = state.get(key);
    const { keepThrough, entries, checkpoint, diagnostics, ...step } = await changesSince(reader, ref, {
      checkpoint: before,
      signal,
    });
    const dropFrom = lengthOfCopy(provider, checkpoint) - entries.length;
    const hasDropped = before !== undefined && dropFrom < lengthOfCopy(provider, before);
    // A drop also comes before a run's first rows, so that loading them twice, or after a lost state, does no harm.
    if (hasDropped || (isFirstRow && entries.length > 0)) {
      yield `${JSON.stringify({ provider, session: id, dropFrom, keepThrough } satisfies DropRow)}\n`;
      isFirstRow = false;
    }
    for (const [offset, entry] of entries.entries()) {
      onEntry();
      yield toRow(session, dropFrom + offset, entry, offset === 0 ? diagnostics : undefined);
    }
    if (diagnostics) onDiagnostics?.(diagnostics, session);
    state.set(key, checkpoint);
    hasMore = step.hasMore;
  }
}

/** Refuses the options that a copy cannot follow. */
export function checkStateOptions(state: unknown, { view, whole }: Pick<ExportOptions, 'view' | 'whole'>): void {
  const refuse = (message: string) => new HistoryError('invalid_argument', message);
  if (!(state instanceof Map)) throw refuse('`state` must be a Map.');
  if (view === 'conversation')
    throw refuse('An export of changes has every entry, so it cannot be of the conversation alone.');
  if (whole) throw refuse("An export of changes keeps to the reader's bounds, so it cannot be whole.");
}
