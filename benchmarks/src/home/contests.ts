// The rows of the home suite. Each generator writes a store, and yields the work to measure on it.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { prompt, reply, writeSession } from '@turntail/testing/script';
import { writerFor } from '@turntail/writers';
import { createHistory, type Entry } from 'turntail';
import { MIB, writeLargeSession } from '../stores.ts';
import type { Job } from './job.ts';
import { appendTurn, fileOf, loseParents, writeHome, writeScreenshots, writeUndoneThread } from './stores.ts';
import { WATCHED_MS, type WORK } from './work.ts';

/** A piece of work, and the answer that it must give. */
export interface Side extends Partial<Omit<Job, 'checkout'>> {
  work: keyof typeof WORK;
  answer: unknown;
}

/** Some work, and what it is set beside: other work, a fixed time, or the same work on the smaller store. */
export interface Contest {
  name: string;
  size: string;
  measured: Side;
  beside: { name: string } & (Side | { ms: number } | { isGrowth: true });
}

/** Writes a store in an empty folder. `scale` is 1 or 10, unless `--sessions` asks for other than 1,000. */
export type Contests = (home: string, scale: number, providers: string[]) => AsyncIterable<Contest>;

/** The prompts, replies and calls of `writeHome` make this many entries. */
const ENTRIES_PER_SESSION = 3;

const counted = (count: number, things: string) => `${count.toLocaleString('en')} ${things}`;

/** What the answers are checked against, from a plain read. */
async function survey(home: string, provider: string, id: string) {
  const history = createHistory({ home });
  let [entries, calls] = [0, 0];
  let oldest: Entry | undefined;
  for await (const entry of history.reader(provider).entries(id, { order: 'newest' })) {
    entries++;
    calls += entry.role === 'assistant' ? entry.tools.length : 0;
    oldest = entry;
  }
  history.close();
  return { entries, calls, oldest: oldest?.id };
}

const wholeHome: Contests = async function* (home, scale) {
  const sessions = writeHome(home, Math.round(1000 * scale));
  const size = counted(sessions.length, 'sessions');
  const growth = { name: 'Ten times the smaller home', isGrowth: true } as const;
  const rows = ENTRIES_PER_SESSION * sessions.length;
  yield { name: '`exportAll`', size, measured: { work: 'exportAll', answer: rows }, beside: growth };
  const hits = sessions.filter(({ hasRareWord }) => hasRareWord).length;
  yield { name: 'Search of everything', size, measured: { work: 'searchAll', answer: hits }, beside: growth };
  yield {
    name: 'The list, 50 at a time',
    size,
    measured: { work: 'list', argument: 50, answer: sessions.length },
    beside: { name: 'All at once', work: 'list', argument: sessions.length, answer: sessions.length },
  };

  const threads = sessions.filter(({ provider }) => provider === 'codex');
  const { id = '', cwd } = threads[threads.length >> 1] ?? {};
  const whole = { name: 'The whole id', work: 'show', argument: id, answer: 0 } as const;
  for (const [name, argument, answer] of [
    ["`turntail show` with an id's prefix", id.slice(0, 8), 0],
    ['`turntail show` with a typo', `x${id.slice(1)}`, 1],
  ] as const) {
    yield { name, size, measured: { work: 'show', argument, answer }, beside: whole };
  }

  const here = { provider: 'codex', argument: cwd, answer: threads.filter((thread) => thread.cwd === cwd).length };
  yield {
    name: "A directory's Codex threads",
    size,
    measured: { ...here, work: 'listDirectory' },
    beside: { ...here, name: 'Parsing every header', work: 'parseHeaders' },
  };
  const elsewhere = threads.findLast((thread) => thread.cwd !== cwd)?.id ?? '';
  yield {
    name: 'Following that directory, while Codex writes in another',
    size,
    measured: { ...here, work: 'followDirectory', path: fileOf(home, elsewhere), answer: 'quiet' },
    beside: { name: 'The time that passed', ms: WATCHED_MS },
  };
};

const pagingForwards: Contests = async function* (folder, scale, providers) {
  for (const provider of providers) {
    const home = join(folder, provider);
    const { id, close } = writeLargeSession(provider, home, 5 * scale * MIB);
    close();
    const { entries, oldest } = await survey(home, provider, id);
    const session = { home, provider, id, answer: entries };
    yield {
      name: `Paging forwards: ${provider}`,
      size: `${5 * scale} MiB`,
      measured: { ...session, work: 'pageForwards', argument: oldest },
      beside: { ...session, name: 'Paging backwards', work: 'pageBackwards' },
    };
    rmSync(home, { recursive: true });
  }
};

const longText: Contests = async function* (home, scale) {
  const text = 'item: price\n'.repeat((2 * scale * MIB) / 12).trim();
  const id = writeSession(writerFor('claude'), home, [prompt(text), reply('Noted.')]);
  const entry = { id, argument: (await survey(home, 'claude', id)).oldest, answer: text.length };
  yield {
    name: '`reader.text`, every piece',
    size: `${2 * scale} MiB`,
    measured: { ...entry, work: 'everyPiece' },
    beside: { ...entry, name: 'The first piece', work: 'firstPiece' },
  };
};

const awkwardSearches: Contests = async function* (home, scale) {
  const [screenshots, undos] = [Math.ceil(5 * scale), Math.ceil(100 * scale)];
  for (const [provider, id, hits, name, size] of [
    ['claude', writeScreenshots(home, screenshots), screenshots, 'a session of screenshots', `${2 * screenshots} MiB`],
    ['codex', writeUndoneThread(home, undos), undos + 1, 'a Codex thread, often undone', counted(undos, 'undos')],
  ] as const) {
    const { entries } = await survey(home, provider, id);
    yield {
      name: `Search of ${name}`,
      size,
      measured: { provider, id, work: 'searchSession', answer: hits },
      beside: { provider, id, name: 'Every entry', work: 'everyEntry', answer: entries },
    };
  }
};

const missingParents: Contests = async function* (folder, scale) {
  const [whole, broken] = [join(folder, 'whole'), join(folder, 'broken')];
  const { id } = writeLargeSession('claude', whole, 9 * scale * MIB);
  cpSync(whole, broken, { recursive: true });
  loseParents(fileOf(broken, id), 30 * scale);
  const read = { id, work: 'everyEntry', answer: (await survey(whole, 'claude', id)).entries } as const;
  yield {
    name: 'Every entry, with missing parents',
    size: `${30 * scale} in ${9 * scale} MiB`,
    measured: { ...read, home: broken },
    beside: { ...read, name: 'With none missing', home: whole },
  };
};

const derivedAnswers: Contests = async function* (home, scale) {
  const { id, append } = writeLargeSession('claude', home, 5 * scale * MIB);
  const path = fileOf(home, id);
  const argument = appendTurn(path, append);
  const session = { id, path, argument, answer: (await survey(home, 'claude', id)).calls };
  const size = `${5 * scale} MiB`;
  for (const work of ['stats', 'trace'] as const) {
    yield {
      name: `\`${work}\` after one more turn`,
      size,
      measured: { ...session, work: `${work}AfterAppend` },
      beside: { ...session, name: 'The first call', work },
    };
    yield {
      name: `\`${work}\` for four callers at once`,
      size,
      measured: { ...session, work: `${work}Together` },
      beside: { ...session, name: 'One caller', work },
    };
  }
};

/** In the order of the table. */
export const CONTESTS = [wholeHome, pagingForwards, longText, awkwardSearches, missingParents, derivedAnswers];
