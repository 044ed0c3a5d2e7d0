// Search over every recorded case of every provider, against what the person saw.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { collect, prompt, reply, stage, tempHome, tool } from '@turntail/testing';
import { writerOf } from '@turntail/writers/hermes';
import { opencodeWriter } from '@turntail/writers/opencode';
import { expect, onTestFinished, test } from 'vitest';
import { createHistory, searchSteps } from '../src/index.ts';

/** Another folder of cases can be checked in the place of the bundled one. */
const CASES = process.env.TURNTAIL_CASES ?? join(import.meta.dirname, '../../../fixtures');

const cases = createHistory().readers.flatMap(({ provider }) =>
  readdirSync(join(CASES, provider))
    .filter((name) => existsSync(join(CASES, provider, name, 'truth.json')))
    .map((name) => [provider, name]),
);

/** All that a plain search looks at. */
const wordsIn = async (walk) =>
  (await collect(walk)).flatMap(({ id, text, tools = [] }) =>
    id ? [[id, text, tools.flatMap(({ questions = [] }) => questions)]] : [],
  );

test.each([
  ['opencode', opencodeWriter('v1')],
  ['opencode', opencodeWriter('v2')],
  ['hermes', writerOf('0.20')],
])("leaves tools' outputs in the database in a plain search of %s", async (provider, writer) => {
  const script = [prompt('Go'), tool({ command: 'cat', output: 'x'.repeat(1_000_000) }), reply('Done')];
  const { id, reader } = stage({ reader: (options) => createHistory(options).reader(provider), writer }, script);
  const walk = (await reader().source.open(id)).walk({ textOnly: true });
  expect((await wordsIn(walk)).map(([, text]) => text)).toEqual(['Done', '', 'Go']);
  expect(walk.bytes).toBeLessThan(20_000);
});

test.each(cases)('finds all that was said in %s/%s, and nothing hidden', async (provider, name) => {
  const truth = JSON.parse(readFileSync(join(CASES, provider, name, 'truth.json'), 'utf8'));
  const history = createHistory({ home: tempHome(join(CASES, provider, name, 'home')) });
  onTestFinished(() => history.close());
  const reader = history.reader(provider);
  const hits = async (options) => (await collect(searchSteps(reader, options))).flatMap((step) => step.hits);

  for (const { id, turns } of truth.sessions) {
    for (const text of turns.flatMap(({ prompt, replies }) => [prompt, ...replies])) {
      const query = [...text.toWellFormed().trim()].slice(-200).join('');
      if (!query) continue;
      const [hit] = await hits({ query, session: id });
      expect(hit?.excerpt.toLowerCase(), query).toContain(query.toLowerCase().slice(0, 20));
      expect((await reader.page(id, { around: hit.anchor, limit: 1 })).entries).toMatchObject([{ id: hit.entry }]);
    }
  }
  for (const { id } of truth.sessions) {
    const session = await reader.source.open(id);
    expect(await wordsIn(session.walk({ textOnly: true }))).toEqual(await wordsIn(session.walk()));
  }
  for (const query of truth.hidden ?? []) expect(await hits({ query, technical: true }), query).toEqual([]);
});
