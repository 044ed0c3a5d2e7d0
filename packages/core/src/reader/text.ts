import { clipId } from '../clip/entry.ts';
import { clipText } from '../clip/text.ts';
import { HistoryError, quote } from '../model/errors.ts';
import type { SessionRef } from '../model/session.ts';
import { type Draft, isEntry } from '../provider/contract.ts';
import type { Source } from '../walk/source.ts';
import { checkName } from './arguments.ts';
import { noSuchEntry } from './page-around.ts';
import type { TextPiece, TextRequest } from './reader.ts';

/** Room for one character of any width, so that every piece makes progress. */
const MIN_BYTES = 4;

/** Answers `Reader.text`. */
export async function readText(source: Source, ref: SessionRef, request: TextRequest): Promise<TextPiece> {
  const anchor = checkName('entry', request?.entry);
  const { tool, offset = 0, signal } = request;
  if (!Number.isSafeInteger(offset) || offset < 0) {
    throw new HistoryError('invalid_argument', `offset must be a whole number of at least 0, not ${quote(offset)}.`);
  }

  const session = await source.open(ref, { signal });
  const { id, at } = session.readAnchor(anchor);
  for await (const step of session.walk({ toward: at, signal })) {
    if (!isEntry(step) && at !== undefined && step.at < at) break;
    if (!isEntry(step) || step.id !== id) continue;
    const { whole, isPartial } = storedText(step, tool);
    const text = clipText(whole.slice(offset), Math.max(source.bounds.textBytes, MIN_BYTES));
    const next = offset + text.length;
    return { text, next: next < whole.length ? next : null, length: whole.length, ...(isPartial && { partial: true }) };
  }
  throw noSuchEntry(id);
}

function storedText(entry: Draft, tool: string | undefined): { whole: string; isPartial?: boolean } {
  if (tool === undefined) return { whole: entry.text, isPartial: entry.omitted?.includes('text') };
  const call = entry.role === 'assistant' ? entry.tools.find(({ id }) => clipId(id) === tool) : undefined;
  if (call) return { whole: call.output ?? '', isPartial: call.omitted?.includes('output') };
  throw new HistoryError(
    'not_found',
    `Entry ${quote(entry.id)} has no call ${quote(tool)}. Pass the id of one of its tools.`,
  );
}
