import type { Json } from '../encoding/json.ts';
import { HistoryError } from '../model/errors.ts';
import type { Page } from '../model/page.ts';
import type { SessionRef } from '../model/session.ts';
import { unpackBookmark } from '../walk/bookmark.ts';
import { decodeCursor } from '../walk/cursor.ts';
import { cursorScope } from '../walk/open-session.ts';
import type { Source } from '../walk/source.ts';
import { stale } from '../walk/walk.ts';
import { checkLimit, checkName, checkView } from './arguments.ts';
import { readPageAround } from './page-around.ts';
import type { Reader } from './reader.ts';

const DEFAULT_LIMIT = 80;

/** Answers `Reader.page`. */
export async function readPage(
  source: Source,
  ref: SessionRef,
  options: Parameters<Reader['page']>[1] = {},
): Promise<Page> {
  const { provider, bounds } = source;
  const { cursor = null, around, signal } = options;
  const view = checkView(options.view);
  const limit = checkLimit(options.limit, DEFAULT_LIMIT, bounds.pageEntries);
  if (around !== undefined && cursor !== null) {
    throw new HistoryError('invalid_argument', 'Pass either around or cursor, not both.');
  }

  const session = await source.open(ref, { signal });
  const scope = cursorScope(provider, session.id, view);
  const request = { view, limit, scope, signal };
  if (around !== undefined)
    return readPageAround(session, bounds, { ...request, anchor: checkName('around', around), side: 'around' });
  if (cursor === null) return (await session.slice({ view, limit, signal })).page;

  // A page's `newer` holds the anchor of the entry to go on after. Its `cursor` holds a bookmark.
  const read = (packed: Json) => (typeof packed === 'string' ? packed : unpackBookmark(packed));
  const place = decodeCursor(cursor, scope, bounds.cursorTtlMs, read);
  if (typeof place === 'string') return readPageAround(session, bounds, { ...request, anchor: place, side: 'after' });
  if (!(await session.holds(place, { signal }))) throw stale();
  return (await session.slice({ view, limit, from: place, signal })).page;
}
