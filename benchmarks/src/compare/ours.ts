// Turntail's side of each comparison. Packages are loaded by path, so that another revision can stand in.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Reader, ReaderOptions } from '@turntail/core';
import { DEEP_PROMPT } from '../landmarks.ts';
import type { Job, Trial } from './trial.ts';

const load = <T>({ checkout }: Job, name: string): Promise<T> =>
  import(pathToFileURL(join(checkout, 'packages', name, 'dist', 'index.js')).href);

async function readerFor(job: Job): Promise<Reader> {
  const factories = await load<Record<Job['provider'], (options: ReaderOptions) => Reader>>(
    job,
    `reader-${job.provider}`,
  );
  return factories[job.provider]({ home: job.home });
}

async function searcherFor(job: Job, reader: Reader) {
  const { searchSteps } = await load<typeof import('@turntail/search')>(job, 'search');
  return async function* (query: string) {
    for await (const { hits } of searchSteps(reader, { query })) yield* hits;
  };
}

const count =
  (order: 'newest' | 'oldest'): Trial =>
  async (job) => {
    const reader = await readerFor(job);
    return async () => {
      let prompts = 0;
      for await (const { role } of reader.entries(job.id, { order })) prompts += Number(role === 'user');
      return prompts;
    };
  };

export const OURS = {
  async page(job) {
    const reader = await readerFor(job);
    return async () => (await reader.page(job.id, { limit: 50 })).entries.at(-1)?.text;
  },
  async deepPage(job) {
    const reader = await readerFor(job);
    const hitsOf = await searcherFor(job, reader);
    const { value: hit } = await hitsOf(DEEP_PROMPT).next();
    const { cursor } = await reader.page(job.id, { around: hit?.anchor, limit: 1 });
    return async () => (await reader.page(job.id, { cursor, limit: 50 })).entries.at(-1)?.text;
  },
  async list(job) {
    const reader = await readerFor(job);
    return async () =>
      (await reader.sessions({ limit: Number(job.argument) })).sessions.filter(({ title }) => title).length;
  },
  newestFirst: count('newest'),
  oldestFirst: count('oldest'),
  async search(job) {
    const hitsOf = await searcherFor(job, await readerFor(job));
    return async () => {
      let hits = 0;
      for await (const _hit of hitsOf(String(job.argument))) hits++;
      return hits > 0;
    };
  },
} satisfies Record<string, Trial>;
