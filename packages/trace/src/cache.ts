import type { Reader, SessionRef } from '@turntail/core';
import { checkRef, type OpenSession, retryWhenBusy, sourceOf } from '@turntail/core/internal';
import { LRUCache } from 'lru-cache';

const MOST_ANSWERS = 32;
const MOST_CHARACTERS = 32 * 1024 * 1024;

/** An answer, and the session as it was when the answer was made. As JSON it has a size, and no caller can alter it. */
interface Answer {
  session: OpenSession;
  json: string;
}

interface Cache {
  answers: LRUCache<string, Answer>;
  /** The last request for each answer that is being worked on. */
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

/** Answers a question, for the price of a change check if it has been asked since the session last changed. */
export async function ask<T>(reader: Reader, ref: SessionRef, question: Question<T>): Promise<T> {
  const { about, signal } = question;
  const source = sourceOf(reader);
  const target = checkRef(ref);
  // Another session can become a directory's current one, which no change check of the old one would show.
  const isNamed = 'id' in target || 'path' in target;
  const named = isNamed ? target : { id: (await source.open(target, { signal })).id, cwd: target.cwd };
  const key = JSON.stringify([named, about]);
  const { answers, queues } = cacheOf(reader);

  async function current(): Promise<string> {
    signal?.throwIfAborted();
    const known = answers.get(key);
    // A change is reported once, so the answer must not outlive a check that saw one, or that failed.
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

  // Requests take turns, so that many at once cost one read.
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
      max: MOST_ANSWERS,
      maxSize: MOST_CHARACTERS,
      sizeCalculation: ({ json }) => json.length,
    }),
    queues: new Map(),
  };
  caches.set(reader, cache);
  return cache;
}
