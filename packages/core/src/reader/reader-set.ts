// Several readers as one. Related agents can share a root, where each of their readers finds every session.
// Whatever lists or finds through a set meets such a session once, under the provider whose agent wrote it.

import { HistoryError } from '../model/errors.ts';
import type { Abortable } from '../model/options.ts';
import type { Session, SessionPage, SessionRef } from '../model/session.ts';
import type { Listed } from '../walk/source.ts';
import { type ListOptions, listSessions } from './listing.ts';
import { type Reader, sourceOf } from './reader.ts';

/** Lists and finds the sessions of several readers. */
export interface ReaderSet {
  /** One page of their sessions, merged. One provider's failure does not hide the others. */
  sessions(options?: SetListing): Promise<SessionPage>;
  /** One page of one member's sessions. */
  sessionsOf(reader: Reader, options?: ListOptions): Promise<SessionPage>;
  /**
   * All of one member's sessions, each with a `ref` that opens it without another look-up. With `path`, it describes only
   * what is stored there, which may be a new session or none.
   */
  listAll(
    reader: Reader,
    query?: Omit<ListOptions, 'limit' | 'cursor' | 'onListed'>,
  ): Promise<{ found: FoundSession[] } & Pick<SessionPage, 'problems'>>;
  /** Asks each reader for a session. Each one that has not got it gives an error. */
  findAll(ref: SessionRef, options?: Abortable): Promise<Answers>;
  /** The first reader that has a session. If none has, it throws the most telling of their errors. */
  find(ref: SessionRef, options?: Abortable): Promise<FoundSession>;
}

/** What `ReaderSet.sessions` takes. */
export interface SetListing extends ListOptions {
  /** The members to list. By default, all. */
  from?: readonly Reader[];
}

/** A session, its reader, and how it was asked for. */
export interface FoundSession extends Pick<Listed, 'path'> {
  reader: Reader;
  ref: SessionRef;
  session: Session;
}

/** What some readers said when asked for one session. */
export interface Answers {
  found: FoundSession[];
  errors: HistoryError[];
}

/** Makes a set of readers. It holds nothing, so it is cheap to make for one call. */
export function readerSet(readers: readonly Reader[]): ReaderSet {
  const sources = readers.map(sourceOf);

  /** Whether another member may have some of a reader's sessions too. */
  function overlaps(reader: Reader): boolean {
    const { roots } = sourceOf(reader);
    if (sources.some(({ supersedes }) => supersedes?.provider === reader.provider)) return true;
    return readers.some((other) => other !== reader && other.source.roots.some((root) => roots.includes(root)));
  }

  const set: ReaderSet = {
    sessions({ from = readers, ...options } = {}) {
      const members = from.map(sourceOf);
      const cursorTtlMs = Math.min(...members.map(({ bounds }) => bounds.cursorTtlMs));
      return listSessions(members, cursorTtlMs, options, sources);
    },
    sessionsOf: (reader, options) =>
      overlaps(reader) ? set.sessions({ ...options, from: [reader], rivals: sources }) : reader.sessions(options),
    async listAll(reader, query) {
      const places = new Map<string, Listed>();
      const onListed = (listed: Listed) => void places.set(listed.session.id, listed);
      const { sessions, problems } = await set.sessionsOf(reader, { ...query, limit: Infinity, onListed });
      const found = sessions.map((session) => {
        const { ref = session.id, path } = places.get(session.id) ?? {};
        return { reader, ref, session, path };
      });
      return { found, problems };
    },

    async findAll(ref, { signal } = {}) {
      const { found, errors } = await askReaders(readers, ref, { signal });
      if (found.length < 2) return { found, errors };
      const own: FoundSession[] = [];
      for (const match of found) if (!overlaps(match.reader) || (await isListed(match, signal))) own.push(match);
      return { found: own.length > 0 ? own : found, errors };
    },
    async find(ref, { signal } = {}) {
      const { found, errors } = await askReaders(readers, ref, { most: 1, signal });
      const [first] = found;
      if (!first)
        throw mostTelling(errors) ?? errors[0] ?? new HistoryError('not_found', 'No reader was given to look in.');
      return overlaps(first.reader) ? ((await set.findAll(ref, { signal })).found[0] ?? first) : first;
    },
  };

  /** Only a listing knows whose a session in a shared root is. */
  async function isListed({ reader, session }: FoundSession, signal?: AbortSignal): Promise<boolean> {
    const allows = ({ id }: Session) => id === session.id;
    const query = { idPrefix: session.id, subagents: true, limit: Infinity, signal };
    const { sessions } = await set.sessions({ ...query, from: [reader], allows, rivals: sources });
    return sessions.length > 0;
  }

  return set;
}

/** The first error that says more than that a session is missing. */
export const mostTelling = (errors: readonly HistoryError[]): HistoryError | undefined =>
  errors.find(({ code }) => code !== 'not_found');

/** Asks readers for a session in turn, until `most` have it. Each one that has not gives an error. */
export async function askReaders(
  readers: readonly Reader[],
  ref: SessionRef,
  { most = Infinity, signal }: { most?: number } & Abortable = {},
): Promise<Answers> {
  const answers: Answers = { found: [], errors: [] };
  for (const reader of readers) {
    try {
      answers.found.push({ reader, ref, session: await reader.session(ref, { signal }) });
      if (answers.found.length === most) break;
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      answers.errors.push(error);
    }
  }
  return answers;
}
