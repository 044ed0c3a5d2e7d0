// Each piece of work in the home suite. They use only what the first release of `turntail` exports, so that any revision
// can be measured.
import assert from 'node:assert/strict';
import { appendFileSync, closeSync, openSync, readFileSync, readSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type * as turntail from 'turntail';
import { filesIn } from '../files.ts';
import { COMMON_WORD, type Job, RARE_WORD } from './job.ts';

/** How long a subscription is left to itself, and how often another agent writes meanwhile. */
export const WATCHED_MS = 4000;
const WRITE_EVERY_MS = 200;
const CALLERS = 4;

/** The library, and a history of the job's home. */
export interface Tools {
  library: typeof turntail;
  history: turntail.History;
  reader: turntail.Reader;
}

/** What is timed. It gives an answer to check. `once` is set where a second call would not be the same work. */
type Timed = { run(): Promise<unknown>; once?: true };

/** Prepares what is not timed, and gives what is. */
export type Work = (job: Job, tools: Tools) => Timed | Promise<Timed>;

async function count(items: AsyncIterable<unknown>): Promise<number> {
  let total = 0;
  for await (const _item of items) total++;
  return total;
}

async function countHits(steps: AsyncIterable<turntail.SearchStep>): Promise<number> {
  let hits = 0;
  for await (const step of steps) hits += step.hits.length;
  return hits;
}

/** The answers that are derived from a whole session, each as a number that the last turn changes. */
const DERIVED = {
  stats: async ({ id }: Job, { library, reader }: Tools) => (await library.stats(reader, id)).toolCalls,
  trace: async ({ id }: Job, { library, reader }: Tools) => (await library.trace(reader, id)).events.length,
};

type Derived = (typeof DERIVED)[keyof typeof DERIVED];

/** Takes the file back to `argument` bytes, asks, and puts the rest back. */
const afterAppend =
  (derive: Derived): Work =>
  async (job, tools) => {
    const lastTurn = readFileSync(job.path).subarray(Number(job.argument));
    truncateSync(job.path, Number(job.argument));
    await derive(job, tools).finally(() => appendFileSync(job.path, lastTurn));
    return { run: () => derive(job, tools), once: true };
  };

const byCallers =
  (derive: Derived, callers: number): Work =>
  (job, tools) => ({
    run: async () => Math.min(...(await Promise.all(Array.from({ length: callers }, () => derive(job, tools))))),
  });

export const WORK = {
  exportAll: (_job, { library, history }) => ({ run: () => count(library.exportAll(history.readers)), once: true }),
  searchAll: (_job, { library, history }) => ({
    run: () => countHits(library.searchSteps(history.readers, { query: RARE_WORD })),
  }),
  listDirectory: ({ argument }, { reader }) => ({
    run: async () => (await reader.sessions({ cwd: String(argument), limit: 1000 })).sessions.length,
  }),
  /** The least that finding Codex's threads by directory can cost. */
  parseHeaders: ({ home, argument }) => ({
    async run() {
      const buffer = Buffer.allocUnsafe(32 * 1024);
      return filesIn(join(home, '.codex', 'sessions')).filter((path) => {
        const descriptor = openSync(path, 'r');
        readSync(descriptor, buffer);
        closeSync(descriptor);
        return JSON.parse(buffer.toString('utf8', 0, buffer.indexOf('\n'))).payload.cwd === argument;
      }).length;
    },
  }),
  /** Follows a directory while the thread at `path`, which belongs to another, is written to. */
  async followDirectory({ path, argument }, { library, reader }) {
    const updates = library
      .createFeed()
      .subscribe(reader, { cwd: String(argument) })
      [Symbol.asyncIterator]();
    assert.equal((await updates.next()).value.type, 'reset');
    const next = updates.next().then(() => 'disturbed');
    const record = { timestamp: new Date(), type: 'event_msg', payload: { type: 'token_count', info: null } };
    setInterval(() => appendFileSync(path, `${JSON.stringify(record)}\n`), WRITE_EVERY_MS);
    await sleep(5 * WRITE_EVERY_MS);
    return { run: () => Promise.race([next, sleep(WATCHED_MS, 'quiet')]), once: true };
  },
  list: ({ argument }, { history }) => ({
    async run() {
      let total = 0;
      for (let cursor: string | null | undefined; cursor !== null; ) {
        const page = await history.sessions({ limit: Number(argument), cursor });
        total += page.sessions.length;
        cursor = page.cursor;
      }
      return total;
    },
  }),
  /** Only the command line takes a prefix. The answer is its exit code. */
  show: ({ checkout, home, argument }) => ({
    async run() {
      process.argv.splice(2, Infinity, 'show', String(argument), '--home', home);
      await import(pathToFileURL(join(checkout, 'packages', 'turntail', 'bin.js')).href);
      return process.exitCode;
    },
    once: true,
  }),
  pageBackwards: ({ id }, { reader }) => ({
    async run() {
      let page = await reader.page(id, { limit: 50 });
      let total = page.entries.length;
      for (; page.cursor; total += page.entries.length)
        page = await reader.page(id, { limit: 50, cursor: page.cursor });
      return total;
    },
    once: true,
  }),
  pageForwards: ({ id, argument }, { reader }) => ({
    async run() {
      let page = await reader.page(id, { limit: 50, around: String(argument) });
      let total = page.entries.length;
      for (; page.newer; total += page.entries.length) page = await reader.page(id, { limit: 50, cursor: page.newer });
      return total;
    },
    once: true,
  }),
  firstPiece: ({ id, argument }, { reader }) => ({
    run: async () => (await reader.text(id, { entry: String(argument) })).length,
  }),
  everyPiece: ({ id, argument }, { reader }) => ({
    async run() {
      let length = 0;
      for (let offset: number | null = 0; offset !== null; ) {
        const piece = await reader.text(id, { entry: String(argument), offset });
        length += piece.text.length;
        offset = piece.next;
      }
      return length;
    },
  }),
  searchSession: ({ id }, { library, reader }) => ({
    run: () => countHits(library.searchSteps(reader, { query: COMMON_WORD, session: id })),
  }),
  everyEntry: ({ id }, { reader }) => ({ run: () => count(reader.entries(id, { order: 'newest' })) }),
  stats: byCallers(DERIVED.stats, 1),
  trace: byCallers(DERIVED.trace, 1),
  statsTogether: byCallers(DERIVED.stats, CALLERS),
  traceTogether: byCallers(DERIVED.trace, CALLERS),
  statsAfterAppend: afterAppend(DERIVED.stats),
  traceAfterAppend: afterAppend(DERIVED.trace),
} satisfies Record<string, Work>;
