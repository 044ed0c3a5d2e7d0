import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { follow, tempHome } from '@turntail/testing';
import { databaseIn } from '@turntail/writers/opencode-database';
import { expect, onTestFinished, test } from 'vitest';
import { kilo, opencode } from '../src/index.ts';
import { handWritten, text } from './hand-written.ts';

const kiloStore = () => handWritten('v1', tempHome(), 'kilo');

test.each([
  ['.local/share/kilo/kilo-dev.db', () => ({})],
  ['.local/share/kilo/opencode-dev.db', () => ({})],
  ['.local/share/kilo/mine.db', () => ({ KILO_DB: 'mine.db', OPENCODE_DB: 'other.db' })],
  ['other/mine.db', (home) => ({ KILO_DB: join(home, 'other/mine.db') })],
  ['data/kilo/kilo.db', (home) => ({ XDG_DATA_HOME: join(home, 'data') })],
])("finds %s, and leaves it out of OpenCode's sessions", async (path, envOf) => {
  const { home, database, reader } = kiloStore();
  database.close();
  mkdirSync(dirname(join(home, path)), { recursive: true });
  renameSync(databaseIn(home, 'kilo'), join(home, path));
  const env = envOf(home);
  expect((await reader({ env }).sessions()).sessions).toMatchObject([{ provider: 'kilo', id: 's' }]);
  expect((await reader({ env }).locate('s')).resume.argv).toEqual(['kilo', '--session', 's']);
  expect(await opencode({ home, env }).sessions()).toMatchObject({ sessions: [], problems: [] });
});

test("prefers the release's database to a channel's", async () => {
  const { home, ask, texts } = kiloStore();
  ask('release');
  const channel = handWritten('v1');
  channel.ask('channel');
  channel.database.close();
  renameSync(databaseIn(channel.home), join(home, '.local/share/kilo/opencode-dev.db'));
  expect(await texts()).toEqual(['release']);
});

test('shows the texts that are kept from the model, which OpenCode does not', async () => {
  const stores = [kiloStore(), handWritten('v1')];
  for (const { add } of stores) {
    add('user', {}, [text('/goal Ship it', { ignored: true }), text('reminder', { synthetic: true, ignored: true })]);
    add('assistant', {}, [text('Half'), text('The reply was cut off.', { ignored: true })]);
  }
  expect(await stores[0].texts()).toEqual(['/goal Ship it', 'Half\n\nThe reply was cut off.']);
  expect((await stores[0].reader().session('s')).title).toBe('/goal Ship it');
  expect(await stores[1].texts()).toEqual(['Half']);
});

test('takes a spinner that is deleted for no undo', async () => {
  const { ask, add, run, reader } = kiloStore();
  ask('Go');
  add('assistant', {}, [text('Initializing snapshot…', { synthetic: true }), text('Well')]);
  const viewer = follow(reader(), 's');
  await viewer.settle();
  run("DELETE FROM part WHERE data LIKE '%snapshot%'");
  ask('More');
  await viewer.settle();
  expect(viewer.entries.map((entry) => entry.text)).toEqual(['Go', 'Well', 'More']);
  expect(viewer.updates.filter(({ type }) => type === 'reset')).toHaveLength(1);
});

async function costsOf(reader, id) {
  const costs = [];
  await (await reader.source.open(id)).spend(({ usd }) => costs.push(usd));
  return costs;
}

test("leaves a subagent's cost out of the recorded message that launched it", async () => {
  const reader = kilo({ home: tempHome(new URL('../../../fixtures/kilo/branch/home', import.meta.url)) });
  onTestFinished(() => reader.close());
  // Kilo stored 0.085797 for the first, and 0.057714 for the whole session.
  expect(await costsOf(reader, 'ses_d4e73850cffe2omm1F85qwkxUY')).toEqual([0.028083, 0.029631]);
});

test('gives no cost to a response that was stopped while its subagent ran', async () => {
  const { add, run, reader } = kiloStore();
  add('assistant', { cost: 0.5, tokens: { input: 0, output: 0 } });
  run("INSERT INTO session (id, parent_id, directory, time_created, time_updated) VALUES ('c', 's', '/shop', 1, 1)");
  expect(await costsOf(reader(), 's')).toEqual([undefined]);
});
