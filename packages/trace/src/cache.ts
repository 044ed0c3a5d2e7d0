import type { Reader, SessionRef } from '@turntail/core';
import { checkRef, type OpenSession, retryWhenBusy, sourceOf } from '@turntail/core/internal';
import { LRUCache } from 'lru-cache';

const MAX_ANSWERS = 32;
const MAX_CHARACTERS = 32 * 1024 * 1024;

/** An answer, and the open session that it came from. It is kept as JSON, which has a size and which no caller can alter. */
interface Answer {
  session: OpenSession;
  json: string;
}

interface Cache {
  answers: LRUCache<string, Answer>;
  /** For each key that is being answered, the last request in line. */
  queues: Map<string, Promise<unknown>>;
}

/** A question about a session. */
interface Question<T> {
  /** All that the answer depends on, apart from the session. */
  about: (string | undefined)[];
  answer(session: OpenSession): Promise<T>;
  signal?: AbortSignal;
}

const caches = new WeakMap<Reader, Cache>();

/** Answers a question. While the session is unchanged, asking again costs only a check for changes. */
export async function cachedAnswer<T>(reader: Reader, ref: SessionRef, question: Question<T>): Promise<T> {
  const { about, signal } = question;
  const source = sourceOf(reader);
  const target = checkRef(ref);
  // A directory is resolved each time: its old session does not change when a newer one takes its place.
  const isNamed = 'id' in target || 'path' in target;
  const named = isNamed ? target : { id: (await source.open(target, { signal })).id, cwd: target.cwd };
  const key = JSON.stringify([named, about]);
  const { answers, queues } = cacheOf(reader);

  async function current(): Promise<string> {
    signal?.throwIfAborted();
    const known = answers.get(key);
    // A session reports a change only once, so the answer is taken out now, and put back only if the check finds none.
    answers.delete(key);
    if (known && (await isUnchanged(known.session))) {
      answers.set(key, known);
      return known.json;
    }
    const session = await source.open(named, { signal });
    const json = JSON.stringify(await question.answer(session));
    answers.set(key, { session, json });
    return json;
  }

  // Requests for one key run in sequence, so that all but the first find the answer in the cache.
  const request = Promise.allSettled([queues.get(key)]).then(() => retryWhenBusy(current));
  queues.set(key, request);
  try {
    return JSON.parse(await request);
  } finally {
    if (queues.get(key) === request) queues.delete(key);
  }
}

/** If the check fails, opening the session again either works or gives the better error. */
async function isUnchanged(session: OpenSession): Promise<boolean> {
  try {
    return (await session.refresh()) === undefined;
  } catch {
    return false;
  }
}

function cacheOf(reader: Reader): Cache {
  const cache = caches.get(reader) ?? {
    answers: new LRUCache<string, Answer>({
      max: MAX_ANSWERS,
      maxSize: MAX_CHARACTERS,
      sizeCalculation: ({ json }) => json.length,
    }),
    queues: new Map(),
  };
  caches.set(reader, cache);
  return cache;
}
