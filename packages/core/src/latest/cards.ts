import { LRUCache } from 'lru-cache';
import { HistoryError, retryWhenBusy } from '../model/errors.ts';
import type { Session } from '../model/session.ts';
import type { Register } from '../provider/contract.ts';
import { createScan } from '../provider/scan.ts';
import { revisionOfFiles } from '../walk/revision.ts';
import type { Listed, OpenSession, Source } from '../walk/source.ts';
import { cardOf, type Look } from './card.ts';
import { readTail, readTurnTails, type TailMark } from './read-tail.ts';
import type { Tail } from './tail.ts';

const MAX_REMEMBERED = 10_000;
const MAX_KEPT_OPEN = 256;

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
  readonly #opened = new LRUCache<string, OpenSession>({ max: MAX_KEPT_OPEN });

  constructor(source: Source) {
    this.#source = source;
  }

  /** The agent's register of its processes, as it is now. */
  async register(signal?: AbortSignal): Promise<Register | undefined> {
    return this.#source.processes?.(createScan(signal));
  }

  /** An open session's description, with its card. */
  async describe(opened: OpenSession, signal?: AbortSignal): Promise<Session> {
    const register = await this.register(signal);
    const { look } = await this.#read(opened, undefined, signal);
    return withCard(await opened.describe({ signal }), look, register);
  }

  /** A listed session with its card. One whose end cannot be read has a `problem` instead. */
  async complete(listed: Listed, register: Register | undefined, signal?: AbortSignal): Promise<Session> {
    const { session } = listed;
    if (session.problem) return session;
    try {
      return await withCard(session, await this.look(listed, signal), register);
    } catch (error) {
      if (error instanceof HistoryError) return { ...session, problem: error.code };
      throw error;
    }
  }

  /** Looks at the end of a listed session, unless it is as it was at the last look. */
  look({ session, ref, path }: Pick<Listed, 'session' | 'ref' | 'path'>, signal?: AbortSignal): Promise<Look> {
    const key = `${session.id}\0${path}`;
    return retryWhenBusy(async () => {
      const known = this.#remembered.get(key);
      if (known?.files && revisionOfFiles(known.files)?.token === known.token) return known.look;
      // No other call may refresh an open session while this one walks it, and one that fails is not used again.
      const held = this.#opened.get(key);
      this.#opened.delete(key);
      const opened = held ?? (await this.#source.open(ref ?? session.id, { signal }));
      const now = await this.#read(opened, known, signal);
      this.#remembered.set(key, now);
      if (now.token !== undefined && now.look.size === undefined) this.#opened.set(key, opened);
      return now.look;
    });
  }

  /** What each turn of a listed session says, newest first, as far back as `latestBytes`. */
  async *turns({ session, ref }: Pick<Listed, 'session' | 'ref'>, signal?: AbortSignal): AsyncGenerator<Tail> {
    yield* readTurnTails(await this.#source.open(ref ?? session.id, { signal }), this.#source.bounds, signal);
  }

  clear(): void {
    this.#remembered.clear();
    this.#opened.clear();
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

const withCard = async (session: Session, look: Look, register: Register | undefined): Promise<Session> => ({
  ...session,
  latest: cardOf(look, await register?.find(session, look.path)),
});

const cardsBySource = new WeakMap<Source, Cards>();

/** A source's cards. They are built on its `open`, so they suit a wrapped source, and one from an earlier release. */
export function cardsOf(source: Source): Cards {
  const cards = cardsBySource.get(source) ?? new Cards(source);
  cardsBySource.set(source, cards);
  return cards;
}
