// Whether the cost of the newest page, and of one live tick, grows with a session that shares its database.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Action, type CreateWriter, play, prompt, reply, writerContext } from '@turntail/testing/script';
import { createFeed, createHistory, type Reader } from 'turntail';
import { compactingWriter, writerOf as hermesWriterOf } from '../../../packages/reader-hermes/test/writer.ts';
import { opencodeWriter } from '../../../packages/reader-opencode/test/writer.ts';
import { LAST_REPLY } from '../landmarks.ts';
import { cpuMs, interleaved, wallMs } from '../measure.ts';
import type { SyntheticSession } from '../stores.ts';
import type { Suite } from '../suite.ts';

/** Every way in which a provider's sessions can lie in a database. */
const LAYOUTS: { provider: string; layout: string; writer: CreateWriter }[] = [
  { provider: 'opencode', layout: '2.x', writer: opencodeWriter('v2', { batched: true }) },
  { provider: 'opencode', layout: '1.x', writer: opencodeWriter('v1', { batched: true }) },
  {
    provider: 'opencode',
    layout: '1.x without its indexes',
    writer: opencodeWriter('v1-unindexed', { batched: true }),
  },
  { provider: 'hermes', layout: 'after 0.20', writer: hermesWriterOf('late') },
  { provider: 'hermes', layout: '0.20', writer: hermesWriterOf('0.20') },
  { provider: 'hermes', layout: '0.20, compacted', writer: compactingWriter },
  { provider: 'hermes', layout: 'before 0.20, with no index by id', writer: hermesWriterOf('0.18') },
];

const MESSAGES = [1000, 100_000];
const OTHER_SESSIONS = 1000;
const TURNS_PER_FLUSH = 500;
const ROUNDS = 51;
const FIRST_PAGE_ROUNDS = 5;

type Written = Omit<SyntheticSession, 'prompts'>;
type Subject = Written & { reader: Reader; neighbour: Written };

const turn = (): Action[] => [
  prompt('What is the total? '.repeat(5)),
  reply('It is the sum of the prices. '.repeat(15)),
];

function startSession(createWriter: CreateWriter, home: string, seed: number): Written {
  const context = writerContext(home, { seed });
  const writer = createWriter(context);
  const append = (script: Action[]) => {
    play(writer, context, script);
    context.disk.flush();
  };
  append(turn());
  return { home, id: writer.id, append, close: () => writer.close?.() };
}

function writeStore(provider: string, createWriter: CreateWriter, home: string, messages: number): Subject {
  const [session, neighbour] = [startSession(createWriter, home, 0), startSession(createWriter, home, 1)];
  for (let seed = 2; seed <= OTHER_SESSIONS; seed++) startSession(createWriter, home, seed).close();
  for (let left = messages / 2 - 2; left > 0; left -= TURNS_PER_FLUSH) {
    session.append(Array.from({ length: Math.min(left, TURNS_PER_FLUSH) }, turn).flat());
  }
  session.append([prompt('Anything else?'), reply(LAST_REPLY)]);
  return { ...session, neighbour, reader: createHistory({ home }).reader(provider) };
}

const newestPage = ({ reader, id }: Subject) =>
  wallMs(
    () => reader.page(id, { limit: 50 }),
    ({ entries }) => assert.deepEqual([entries.length, entries.at(-1)?.text], [50, LAST_REPLY]),
  );

/** A reader that has kept nothing from an earlier read. */
async function firstPage(subject: Subject): Promise<number> {
  const reader = createHistory({ home: subject.home }).reader(subject.reader.provider);
  return newestPage({ ...subject, reader }).finally(() => reader.close());
}

async function ownCommits(subjects: Subject[]): Promise<number[]> {
  const feed = createFeed({ intervalMs: 1, watch: false });
  const followers = subjects.map(async ({ reader, id, append }) => {
    const updates = feed.subscribe(reader, id, { limit: 50 })[Symbol.asyncIterator]();
    await updates.next();
    let count = 0;
    return () => {
      const text = `One more, number ${++count}`;
      append([prompt(text)]);
      // Without an index, a change is a reset.
      return cpuMs(
        () => updates.next(),
        ({ value }) => assert.equal((value.type === 'change' ? value.append : value.page.entries).at(-1)?.text, text),
      );
    };
  });
  try {
    return await interleaved(await Promise.all(followers), ROUNDS);
  } finally {
    feed.close();
  }
}

async function otherCommits(subjects: Subject[]): Promise<number[]> {
  const checks = subjects.map(async ({ reader, id, neighbour }) => {
    const session = await reader.source.open(id);
    return () => {
      neighbour.append([prompt('Something else')]);
      return wallMs(
        async () => session.refresh(),
        (change) => assert.equal(change, undefined),
      );
    };
  });
  return interleaved(await Promise.all(checks), ROUNDS);
}

export const databases: Suite = async function* ({ providers, folder, progress }) {
  for (const { provider, layout, writer } of LAYOUTS.filter((each) => providers.includes(each.provider))) {
    const subjects = MESSAGES.map((messages) => {
      progress(`Writing ${messages} messages: ${provider}, ${layout}`);
      return writeStore(provider, writer, join(folder, String(messages)), messages);
    });
    const compare = (work: string, [small = 0, large = 0]: number[]) => ({
      provider,
      layout,
      work,
      [`${MESSAGES[0]} messages`]: small,
      [`${MESSAGES[1]} messages`]: large,
      ratio: large / small,
    });

    const pages = subjects.map((subject) => () => newestPage(subject));
    yield compare('newest 50 entries, ms', await interleaved(pages, ROUNDS));
    const firstPages = subjects.map((subject) => () => firstPage(subject));
    yield compare('the same in a new reader, ms', await interleaved(firstPages, FIRST_PAGE_ROUNDS));
    yield compare('a tick after one prompt, CPU ms', await ownCommits(subjects));
    yield compare("a check after another session's commit, ms", await otherCommits(subjects));

    for (const { reader, neighbour, close, home } of subjects) {
      reader.close();
      neighbour.close();
      close();
      rmSync(home, { recursive: true });
    }
  }
};
