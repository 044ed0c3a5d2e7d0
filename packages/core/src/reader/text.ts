import { LRUCache } from 'lru-cache';
import { changesOf, toPatch } from '../clip/changes.ts';
import { withWholeOutput } from '../clip/entry.ts';
import { clipJson } from '../clip/json.ts';
import { clipText } from '../clip/text.ts';
import { MAX_JSON_DEPTH } from '../model/bounds.ts';
import { HistoryError, quote } from '../model/errors.ts';
import { checkNumber } from '../model/numbers.ts';
import type { SessionRef } from '../model/session.ts';
import type { Draft } from '../provider/draft.ts';
import type { OpenSession, Source } from '../walk/source.ts';
import { checkChoice, checkName, checkRef } from './arguments.ts';
import { findCall, findEntry } from './find-entry.ts';
import type { TextPiece, TextRequest } from './reader.ts';

/** Room for one character of any width, so that every piece makes progress. */
const MIN_BYTES = 4;

/** How many unfinished texts are held, and for how long after their last piece was asked for. */
const MAX_HELD = 4;
const HELD_MS = 30_000;

/** A whole text, and whether the agent stored only part of it. */
interface StoredText {
  whole: string;
  isPartial?: boolean;
}

/** Answers `Reader.text`. A text that has more pieces is held for a while, so that its record is parsed only once. */
export class TextReader {
  readonly #source: Source;
  readonly #held: LRUCache<string, StoredText & { session: OpenSession }>;

  constructor(source: Source) {
    this.#source = source;
    this.#held = new LRUCache({
      max: MAX_HELD,
      maxSize: source.bounds.recordBytes,
      sizeCalculation: ({ whole }) => whole.length,
      ttl: HELD_MS,
      ttlAutopurge: true,
    });
  }

  async read(ref: SessionRef, request: TextRequest): Promise<TextPiece> {
    const anchor = checkName('entry', request?.entry);
    const { tool, signal } = request;
    const offset = checkNumber('offset', request.offset ?? 0, { min: 0, max: Number.MAX_SAFE_INTEGER });
    const part =
      request.part === undefined ? undefined : checkChoice('part', request.part, ['output', 'input', 'diff']);
    if (tool === undefined && part !== undefined && part !== 'output') {
      throw new HistoryError('invalid_argument', `Only a call has the part ${quote(part)}. Pass its id as tool.`);
    }

    const key = JSON.stringify([checkRef(ref), anchor, tool, part]);
    let found = offset > 0 ? this.#held.get(key) : undefined;
    this.#held.delete(key);
    if (!found || (await found.session.refresh({ signal }))) {
      const session = await this.#source.open(ref, { signal });
      found = { session, ...storedText(await findEntry(session, anchor, signal), tool, part) };
    }

    const { whole, isPartial } = found;
    const bytes = Math.max(this.#source.bounds.textBytes, MIN_BYTES);
    const text = clipText(whole.slice(offset, offset + bytes), bytes);
    const next = offset + text.length < whole.length ? offset + text.length : null;
    if (next !== null) this.#held.set(key, found);
    return { text, next, length: whole.length, ...(isPartial && { partial: true }) };
  }

  /** Lets go of the texts that it holds. */
  clear(): void {
    this.#held.clear();
  }
}

function storedText(entry: Draft, tool: string | undefined, part: TextRequest['part']): StoredText {
  if (tool === undefined) {
    if (part === undefined) return { whole: entry.text, isPartial: entry.omitted?.includes('text') };
    return { whole: ('output' in entry && entry.output) || '', isPartial: entry.omitted?.includes('output') };
  }
  const call = findCall(entry, tool);
  if (part === 'diff') {
    const changes = changesOf(call) ?? [];
    return { whole: toPatch(changes), isPartial: changes.some(({ omitted }) => omitted) };
  }
  if (part === 'input') {
    const { value, clipped } = clipJson(call.input, Infinity, MAX_JSON_DEPTH);
    return { whole: JSON.stringify(value), isPartial: clipped || call.omitted?.includes('input') };
  }
  const { output = '', omitted } = withWholeOutput(call);
  return { whole: output, isPartial: omitted?.includes('output') };
}
