import { clipId } from '../clip/entry.ts';
import { HistoryError, quote } from '../model/errors.ts';
import type { Draft, DraftCall } from '../provider/draft.ts';
import { isEntry } from '../provider/transcript.ts';
import type { OpenSession } from '../walk/source.ts';

/** The error for an anchor whose entry is not on the branch. */
export const noSuchEntry = (id: string): HistoryError =>
  new HistoryError('not_found', `No entry ${quote(id)} in this session. It may have been undone.`);

/** The unclipped entry that an id or an anchor names. */
export async function findEntry(session: OpenSession, anchor: string, signal?: AbortSignal): Promise<Draft> {
  const { id, at } = session.readAnchor(anchor);
  for await (const step of session.walk({ toward: at, newer: { view: 'full', count: 0 }, signal })) {
    if (!isEntry(step) && at !== undefined && step.at < at) break;
    if (isEntry(step) && step.id === id) return step;
  }
  throw noSuchEntry(id);
}

/** The call of an entry that has this id. */
export function findCall(entry: Draft, tool: string): DraftCall {
  const call = entry.role === 'assistant' ? entry.tools.find(({ id }) => clipId(id) === tool) : undefined;
  if (call) return call;
  throw new HistoryError(
    'not_found',
    `Entry ${quote(entry.id)} has no call ${quote(tool)}. Pass the id of one of its tools.`,
  );
}
