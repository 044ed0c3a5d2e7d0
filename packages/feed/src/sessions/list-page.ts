import { HistoryError, type Reader, type SessionPage } from '@turntail/core';
import type { Listed, ListOptions, ReaderSet } from '@turntail/core/internal';
import type { ListQuery } from '@turntail/core/provider';
import type { FolderWatchers } from '../detect/watcher.ts';
import type { FeedLimits } from '../limits.ts';

/** What the lists of one source's readers have in common. */
export interface ListContext {
  readers: ReaderSet;
  query: ListQuery;
  limits: FeedLimits;
  watchers?: FolderWatchers;
  signal: AbortSignal;
  onFileEvent(): void;
}

/** A listed session, with where it was found. */
export type Found = Pick<Listed, 'session' | 'ref' | 'path'>;

/** A page of one reader's sessions. */
export type ListPage = Omit<SessionPage, 'sessions'> & { found: Found[] };

/** Reads a page of a reader's sessions under a source's query. A reader that fails gives an empty page with the problem. */
export async function readListPage(reader: Reader, context: ListContext, options: ListOptions): Promise<ListPage> {
  const { readers, query, signal } = context;
  const places = new Map<string, Listed>();
  const onListed = (listed: Listed) => void places.set(listed.session.id, listed);
  try {
    const { sessions, ...page } = await readers.sessionsOf(reader, { ...query, ...options, onListed, signal });
    return { ...page, found: sessions.map((session) => ({ ...places.get(session.id), session })) };
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    const problem = { provider: reader.provider, code: error.code, message: error.message };
    return { found: [], hasMore: false, cursor: null, problems: [problem] };
  }
}
