import { LRUCache } from 'lru-cache';
import { HistoryError, retryWhenBusy } from '../model/errors.ts';
import type { Session } from '../model/session.ts';
import { createScan, type Scan } from '../provider/scan.ts';
import type { Register } from '../provider/store.ts';
import { revisionOfFiles } from '../walk/revision.ts';
import type { Listed, OpenSession, Source } from '../walk/source.ts';
import { cardOf, type Look, withCard } from './card.ts';
import { OpenSessions } from './open-sessions.ts';
import { readTail, readTurnTails, type TailMark } from './read-tail.ts';
import type { Tail } from './tail.ts';

const MAX_REMEMBERED = 10_000;
const MAX_OPEN_IN_DATABASES = 256;
/** An open file can hold much more, such as a whole JSON document. */
const MAX_OPEN_FILES = 32;

type Named = Pick<Listed, 'session' | 'ref' | 'path'>;

/** The last look at a session, and what tells whether it still holds. */
interface Remembered {
  look: Look;
  mark?: TailMark;
  /** Its revision at the time. Absent if a change might not show in that. */
  token?: string;
  /** The files whose statuses are its revision. While they stay the same, it need not even be opened. */
  files?: readonly string[];
}

/** Makes the cards of one reader's sessions, and remembers each while its session is unchanged. */
export class Cards {
  readonly #source: Source;
  // Unlike `max`, a size allocates nothing in advance.
  readonly #remembered = new LRUCache<string, Remembered>({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });
  /** Sessions in a database. One that is open gives its revision at far less cost. */
  readonly #inDatabases = new OpenSessions(MAX_OPEN_IN_DATABASES);
  /** Files that have been seen to change. One that is open reads only what is added to it. */
  readonly #growing = new OpenSessions(MAX_OPEN_FILES);

  constructor(source: Source) {
    this.#source = source;
  }

  /** The agent's register of its processes, as it is now. */
  async register(scan: Scan): Promise<Register | undefined> {
    return this.#source.processes?.(scan);
  }

  /** An open session's description, with its card. */
  async describe(opened: OpenSession, signal?: AbortSignal): Promise<Session> {
    const register = await this.register(createScan(signal));
    const { look } = await this.#read(opened, undefined, signal);
    return withCardOf(await opened.describe({ signal }), look, register);
  }

  /** A listed session with its card. One whose end cannot be read has a `problem` instead. */
  async complete(listed: Listed, register: Register | undefined, signal?: AbortSignal): Promise<Session> {
    const { session } = listed;
    if (session.problem) return session;
    try {
      return await withCardOf(session, await this.look(listed, signal), register);
    } catch (error) {
      if (error instanceof HistoryError) return { ...session, problem: error.code };
      throw error;
    }
  }

  /** Looks at the end of a listed session, unless it is as it was at the last look. */
  look(listed: Named, signal?: AbortSignal): Promise<Look> {
    const key = keyOf(listed);
    return retryWhenBusy(async () => {
      const known = this.#remembered.get(key);
      if (known?.files && revisionOfFiles(known.files)?.token === known.token) return known.look;
      const held = this.#growing.take(key) ?? this.#inDatabases.take(key);
      // Only a refresh asks a running agent which branch it has selected.
      if (held?.state) await held.refresh({ signal });
      const opened = held ?? (await this.#open(listed, signal));
      const now = await this.#read(opened, known, signal);
      this.#remembered.set(key, now);
      if (now.look.size === undefined) {
        if (now.token !== undefined) this.#inDatabases.put(key, opened);
      } else if (known) this.#growing.put(key, opened);
      return now.look;
    });
  }

  /** Describes a listed session again, if its file is being kept open and still holds it. That costs far less than a listing. */
  async describeIfOpen(listed: Named, signal?: AbortSignal): Promise<Session | undefined> {
    const key = keyOf(listed);
    const opened = this.#growing.take(key);
    if (!opened) return undefined;
    try {
      await opened.refresh({ signal });
      const session = await opened.describe({ signal });
      if (opened.paths[0] !== listed.path) return undefined;
      this.#growing.put(key, opened);
      return session;
    } catch (error) {
      if (error instanceof HistoryError) return undefined;
      throw error;
    }
  }

  /** What each turn of a session that has just been looked at says, newest first, as far back as `latestBytes`. */
  async *turns(listed: Named, signal?: AbortSignal): AsyncGenerator<Tail> {
    const key = keyOf(listed);
    const held = this.#growing.take(key);
    try {
      yield* readTurnTails(held ?? (await this.#open(listed, signal)), this.#source.bounds, signal);
    } finally {
      if (held) this.#growing.put(key, held);
    }
  }

  clear(): void {
    for (const cache of [this.#remembered, this.#inDatabases, this.#growing]) cache.clear();
  }

  #open({ session, ref }: Named, signal?: AbortSignal): Promise<OpenSession> {
    return this.#source.open(ref ?? session.id, { signal });
  }

  async #read(session: OpenSession, known: Remembered | undefined, signal?: AbortSignal): Promise<Remembered> {
    const revision = await session.revision?.({ signal });
    const { paths, state } = session;
    // A session that has a `state` can be fed by a running agent, which selects a branch with no write to the store.
    const token = revision?.isFresh || (state && state !== 'recorded') ? undefined : revision?.token;
    if (token !== undefined && token === known?.token) return known;

    const { tail, mark } = await readTail(session, this.#source.bounds, known?.mark, signal);
    const approval = tail.state?.activity === 'working' ? await session.approval?.({ signal }) : undefined;
    const look = { tail, approval, path: paths[0], size: revision?.file?.size };
    return { look, mark, token, files: revision?.file && token !== undefined && !state ? paths : undefined };
  }
}

const keyOf = ({ session, path }: Named): string => `${session.id}\0${path}`;

const withCardOf = async (session: Session, look: Look, register: Register | undefined): Promise<Session> =>
  withCard(session, cardOf(look, await register?.find(session, look.path)));

const cardsBySource = new WeakMap<Source, Cards>();

/** A source's cards. They are built on its `open`, so they suit a wrapped source, and one from an earlier release. */
export function cardsOf(source: Source): Cards {
  const cards = cardsBySource.get(source) ?? new Cards(source);
  cardsBySource.set(source, cards);
  return cards;
}
