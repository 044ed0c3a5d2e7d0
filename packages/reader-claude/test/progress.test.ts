// Most published sessions fork at nearly every call, because its progress and its result both hang on it.
import fs from 'node:fs';
import { collect, filesIn, tempHome, writeSession } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { realWriterFor, turnMaker } from '@turntail/writers/real-mix';
import { expect, test } from 'vitest';
import { claude } from '../src/index.ts';

const script = Array.from({ length: 30 }, turnMaker('claude', 1, true)).flat();

function write(writer) {
  const home = tempHome();
  return { home, id: writeSession(writer, home, script), reader: claude({ home }) };
}

test('reads the same conversation with progress records as without', async () => {
  const gist = async ({ reader, id }) =>
    (await collect(reader.entries(id))).map(({ text, tools }) => [
      text,
      tools?.map((call) => [call.status, call.output]),
    ]);
  expect(await gist(write(realWriterFor('claude')))).toEqual(await gist(write(claudeWriter)));
});

test('takes in little more than the file, though the tree forks at nearly every call', async () => {
  const { home, id, reader } = write(realWriterFor('claude'));
  const walk = (await reader.source.open(id)).walk();
  await collect(walk);
  expect([walk.branch, walk.diagnostics]).toEqual(['verified', []]);
  expect(walk.bytes).toBeLessThan(1.2 * fs.statSync(filesIn(home)[0]).size);
});

test('skips to an early entry, and gives what a plain walk gives there', async () => {
  const { id, reader } = write(realWriterFor('claude'));
  const session = await reader.source.open(id);
  const idsOf = async (walk) => (await collect(walk)).flatMap((step) => (step.role ? step.id : []));
  const skipping = session.walk({ toward: 0 });
  const [some, all] = [await idsOf(skipping), await idsOf(session.walk())];
  expect(skipping.leaps).toBeGreaterThan(0);
  expect(some.slice(-40)).toEqual(all.slice(-40));
});
