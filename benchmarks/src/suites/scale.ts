// Whether the cost of the newest page, and of following one appended reply, grows with the session.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { prompt, reply, tool } from '@turntail/testing/script';
import { createFeed, createHistory, type Reader } from 'turntail';
import { LAST_REPLY } from '../landmarks.ts';
import { cpuMs, interleaved, wallMs } from '../measure.ts';
import { type FactoryPlace, locateFactory } from '../providers.ts';
import { LARGEST_MIB, MIB, type SyntheticSession, writeLargeSession } from '../stores.ts';
import { figure, type Suite } from '../suite.ts';

const ROUNDS = 101;
const OPEN_TURN_CALLS = 150;
const STEP = tool({ command: 'make', output: 'Building. '.repeat(400) });

type Subject = SyntheticSession & { reader: Reader };

const newestPage = ({ reader, id }: Subject) =>
  wallMs(
    () => reader.page(id, { limit: 50 }),
    ({ entries }) => assert.deepEqual([entries.length, entries.at(-1)?.text], [50, LAST_REPLY]),
  );

function peakMib({ module, factory }: FactoryPlace, { home, id }: Subject): number {
  const program = fileURLToPath(new URL('fresh-process.js', import.meta.url));
  // A child's peak starts at its parent's, so a shell stands between them.
  const output = execFileSync('sh', ['-c', '"$@"; true', 'sh', process.execPath, program, module, factory, home, id]);
  const result: { last: string; peakMib: number } = JSON.parse(output.toString());
  assert.equal(result.last, LAST_REPLY);
  return result.peakMib;
}

async function appendCosts(subjects: Subject[]): Promise<number[]> {
  const feed = createFeed({ intervalMs: 1, watch: false });
  const followers = subjects.map(async ({ reader, id, append }) => {
    const updates = feed.subscribe(reader, id, { limit: 50 })[Symbol.asyncIterator]();
    await updates.next();
    append([prompt('A long job'), ...Array.from({ length: OPEN_TURN_CALLS }, () => STEP)]);
    await updates.next();
    return () => {
      append([reply('One more')]);
      return cpuMs(
        () => updates.next(),
        ({ value }) =>
          assert.equal(
            value.type === 'change' && [...value.replace, ...value.append].at(-1)?.text.endsWith('One more'),
            true,
          ),
      );
    };
  });
  try {
    return await interleaved(await Promise.all(followers), ROUNDS);
  } finally {
    feed.close();
  }
}

/** The large session's figure, and its ratio to the small one's. */
const growthOf = ([small = 0, large = 0]: number[]): string => `${figure(large)} (×${figure(large / small)})`;

export const scale: Suite = async function* ({ providers, sizes, folder, progress }) {
  for (const provider of providers) {
    const place = await locateFactory(provider);
    const subjects = sizes.map((size, index): Subject => {
      progress(`Writing a ${provider} session of ${size} MiB`);
      const session = writeLargeSession(provider, join(folder, `${provider}-${index}`), size * MIB);
      return { ...session, reader: createHistory({ home: session.home }).reader(provider) };
    });

    const pages = await interleaved(
      subjects.map((subject) => () => newestPage(subject)),
      ROUNDS,
    );
    yield {
      Provider: provider in LARGEST_MIB ? `${provider}, up to ${LARGEST_MIB[provider]} MiB` : provider,
      'Newest 50 entries, ms': growthOf(pages),
      'Peak of a fresh process, MiB': growthOf(subjects.map((subject) => peakMib(place, subject))),
      'One appended reply, CPU ms': growthOf(await appendCosts(subjects)),
    };

    for (const { reader, close, home } of subjects) {
      reader.close();
      close();
      rmSync(home, { recursive: true });
    }
  }
};
