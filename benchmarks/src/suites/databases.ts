// Whether the cost of the newest page, and of one live tick, grows with a session that shares its database.
import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Action, type CreateWriter, play, prompt, reply, writerContext } from '@turntail/testing/script';
import { cursorEditorWriter } from '@turntail/writers/cursor-editor';
import { gooseWriter } from '@turntail/writers/goose';
import { compactingWriter, writerOf as hermesWriterOf } from '@turntail/writers/hermes';
import { openclawWriter } from '@turntail/writers/openclaw';
import { opencodeWriter } from '@turntail/writers/opencode';
import { createFeed, createHistory, type Feed, type Reader } from 'turntail';
import { LAST_REPLY } from '../landmarks.ts';
import { cpuMs } from '../measure.ts';
import { comparePaired, type Trial } from '../paired.ts';
import type { SyntheticSession } from '../stores.ts';
import { figure, type Row, type Suite } from '../suite.ts';

interface Layout {
  provider: string;
  layout: string;
  writer: CreateWriter;
  /** How many messages another session has written since this one's last. */
  buriedUnder?: number;
  /** The messages of the long session, where the usual number would take too long to write. */
  messages?: number;
}

const batched = { batched: true };

/** Every way in which a provider's sessions can lie in a database, or in the files that came before it. */
const LAYOUTS: Layout[] = [
  { provider: 'opencode', layout: '2.x', writer: opencodeWriter('v2', batched) },
  { provider: 'opencode', layout: '1.x', writer: opencodeWriter('v1', batched) },
  { provider: 'opencode', layout: '1.x without its indexes', writer: opencodeWriter('v1-unindexed', batched) },
  { provider: 'kilo', layout: '7.7', writer: opencodeWriter('v1', { ...batched, agent: 'kilo' }) },
  {
    provider: 'kilo',
    layout: 'loose files, at 10,000 messages',
    writer: opencodeWriter('loose', { agent: 'kilo' }),
    messages: 10_000,
  },
  { provider: 'hermes', layout: 'after 0.20', writer: hermesWriterOf('late', batched) },
  { provider: 'hermes', layout: '0.20', writer: hermesWriterOf('0.20', batched) },
  { provider: 'hermes', layout: '0.20, compacted', writer: compactingWriter },
  { provider: 'hermes', layout: 'before 0.20', writer: hermesWriterOf('0.18', batched) },
  {
    provider: 'hermes',
    layout: 'before 0.20, under 10,000 newer rows',
    writer: hermesWriterOf('0.18', batched),
    buriedUnder: 10_000,
  },
  { provider: 'goose', layout: 'schema 16', writer: gooseWriter },
  { provider: 'openclaw', layout: 'schema 23', writer: openclawWriter },
  { provider: 'cursor-editor', layout: '3.x', writer: cursorEditorWriter },
];

const [SHORT, LONG] = [1000, 100_000];
const OTHER_SESSIONS = 1000;
const TURNS_PER_FLUSH = 500;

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

function grow(session: Written, messages: number): void {
  for (let left = messages / 2; left > 0; left -= TURNS_PER_FLUSH) {
    session.append(Array.from({ length: Math.min(left, TURNS_PER_FLUSH) }, turn).flat());
  }
}

/** All the other sessions but one, which goes on being written. */
function writeOthers({ writer }: Layout, home: string): void {
  // The last connection to close makes a checkpoint, so one stays open.
  const first = startSession(writer, home, 2);
  for (let seed = 3; seed <= OTHER_SESSIONS; seed++) startSession(writer, home, seed).close();
  first.close();
}

function writeStore({ provider, writer, buriedUnder = 0 }: Layout, others: string, messages: number): Subject {
  const home = `${others}-and-${messages}`;
  cpSync(others, home, { recursive: true });
  const [session, neighbour] = [startSession(writer, home, 0), startSession(writer, home, 1)];
  grow(session, messages - 4);
  session.append([prompt('Anything else?'), reply(LAST_REPLY)]);
  grow(neighbour, buriedUnder);
  return { ...session, neighbour, reader: createHistory({ home }).reader(provider) };
}

const newestPage = ({ reader, id }: Subject) =>
  cpuMs(
    () => reader.page(id, { limit: 50 }),
    ({ entries }) => assert.deepEqual([entries.length, entries.at(-1)?.text], [50, LAST_REPLY]),
  );

/** A reader that has kept nothing from an earlier read. */
async function firstPage(subject: Subject): Promise<number> {
  const reader = createHistory({ home: subject.home }).reader(subject.reader.provider);
  return newestPage({ ...subject, reader }).finally(() => reader.close());
}

/** Follows a session, and gives a trial that adds a prompt to it. */
async function ownCommits({ reader, id, append }: Subject, feed: Feed) {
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
}

async function otherCommits({ reader, id, neighbour }: Subject) {
  const session = await reader.source.open(id);
  // Where a store has no change counter, the check looks at the rows that a viewer holds, and finds each as it was.
  const positions: number[] = [];
  for await (const step of session.walk()) if (!('role' in step) && positions.push(step.at) === 50) break;
  const [newest = 0, floor] = [positions[0], positions.at(-1)];
  neighbour.append([prompt('Something else')]);
  await session.refresh({ floor });
  return () => {
    neighbour.append([prompt('Something else')]);
    return cpuMs(
      async () => session.refresh({ floor }),
      (change) => assert(change === undefined || (change.type === 'edited' && change.at >= newest)),
    );
  };
}

const WORK: Record<string, (subject: Subject, feed: Feed) => Trial | Promise<Trial>> = {
  'Newest 50 entries': (subject) => () => newestPage(subject),
  'In a new reader': (subject) => () => firstPage(subject),
  'A tick after one prompt': ownCommits,
  "A check after another session's commit": otherCommits,
};

export const databases: Suite = async function* ({ providers, folder, progress }) {
  for (const each of LAYOUTS.filter(({ provider }) => providers.includes(provider))) {
    const { provider, layout, messages = LONG } = each;
    progress(`Writing the stores: ${provider}, ${layout}`);
    const others = join(folder, 'others');
    writeOthers(each, others);
    const [short, long] = [writeStore(each, others, SHORT), writeStore(each, others, messages)];
    rmSync(others, { recursive: true });

    const row: Row = { Provider: provider, Layout: layout };
    for (const [work, trialOf] of Object.entries(WORK)) {
      const feed = createFeed({ intervalMs: 1, watch: false });
      const comparing = comparePaired(await trialOf(short, feed), await trialOf(long, feed));
      const { medians, ratio, interval } = await comparing.finally(() => feed.close());
      row[work] = `${figure(medians[1])} ms, ×${figure(ratio)} (${interval.map(figure).join(' to ')})`;
    }
    yield row;

    for (const { reader, neighbour, close, home } of [short, long]) {
      reader.close();
      neighbour.close();
      close();
      rmSync(home, { recursive: true });
    }
  }
};
