import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { filesIn, plainTurns, tempHome, writeSession } from '@turntail/testing';
import { piWriter } from '@turntail/writers/pi';
import { expect, test } from 'vitest';
import { run } from '../src/cli/run.ts';
import { PROVIDERS } from '../src/providers.ts';

const FIXTURES = fileURLToPath(new URL('../../../fixtures', import.meta.url));

async function doctor(home, ...flags) {
  const stdout = new PassThrough();
  const printed = text(stdout);
  const code = await run(['doctor', '--home', home, ...flags], { stdout, stderr: stdout, env: {}, cwd: home });
  stdout.end();
  expect(code).toBe(0);
  return printed;
}
const surveyOf = async (home, provider, ...flags) =>
  JSON.parse(await doctor(home, '--json', '-p', provider, ...flags)).providers[0];

function piHome(...records) {
  const home = tempHome();
  writeSession(piWriter, home, plainTurns(1));
  const [path] = filesIn(home);
  for (const record of records) appendFileSync(path, `${JSON.stringify(record)}\n`);
  return { home, path };
}

test('names every provider and where it looked, without the home folder', async () => {
  const home = tempHome();
  const printed = await doctor(home);
  for (const provider of Object.keys(PROVIDERS)) expect(printed).toContain(`\n${provider} (`);
  expect(printed).toContain('~/.pi/agent/sessions (absent)\n  sessions  none');
  expect(printed).not.toContain(home);
});

test('reports versions, unknown record types and damage', async () => {
  const { home, path } = piHome({ type: 'brand_new' });
  appendFileSync(path, 'torn\n');
  expect(await surveyOf(home, 'pi')).toEqual({
    provider: 'pi',
    name: 'Pi',
    roots: [{ path: '~/.pi/agent/sessions', exists: true }],
    sessions: 1,
    read: 1,
    versions: ['3'],
    recordTypes: ['brand_new', 'custom_message', 'message', 'session'],
    problems: [{ code: 'damaged_record', count: 1 }],
    sideFiles: [],
  });
  expect(await doctor(home, '-p', 'pi')).toContain('  problems  damaged_record (1)');
});

test('shows the version of a session that is too new to read', async () => {
  const { home, path } = piHome();
  writeFileSync(path, readFileSync(path, 'utf8').replace('"version":3', '"version":9'));
  const problems = [{ code: 'unsupported_format', count: 1 }];
  expect(await surveyOf(home, 'pi')).toMatchObject({ read: 0, versions: ['9'], problems });
});

test('withholds a type or version that is not a short name, and bounds their number', async () => {
  const odd = [
    'my secret plan',
    '/home/dev/secret',
    'sk-secret4f9a8b7c',
    '\x1b[2Jsecret',
    'secret'.repeat(20),
    ['secret'],
  ];
  const { home } = piHome(...odd.map((value) => ({ type: value, version: value })));
  expect(await doctor(home)).not.toContain('secret');
  expect((await surveyOf(home, 'pi')).versions).toEqual(['(other)', '3']);

  const many = piHome(...Array.from({ length: 200 }, (_, index) => ({ type: `kind_${index}` })));
  expect((await surveyOf(many.home, 'pi')).recordTypes).toHaveLength(65);
});

test('counts every session, and reads only the newest', async () => {
  const { home } = piHome();
  for (const seed of [1, 2]) writeSession(piWriter, home, plainTurns(1), { seed });
  expect(await surveyOf(home, 'pi', '--limit', '2')).toMatchObject({ sessions: 3, read: 2 });
});

test.each(Object.keys(PROVIDERS))('prints nothing of the conversations in a store of %s', async (provider) => {
  const cases = readdirSync(join(FIXTURES, provider));
  const folder = join(FIXTURES, provider, cases.find((name) => name.endsWith('basic')) ?? cases[0]);
  const { sessions, hidden = [] } = JSON.parse(readFileSync(join(folder, 'truth.json'), 'utf8'));
  const found = await surveyOf(tempHome(join(folder, 'home')), provider);
  expect(found.sessions).toBe(sessions.length);
  expect(found.recordTypes.length).toBeGreaterThan(1);
  const said = sessions.flatMap(({ id, cwd, title, turns }) => [id, cwd, title, ...turns.map(({ prompt }) => prompt)]);
  for (const secret of [...said, ...hidden].filter(Boolean)) expect(JSON.stringify(found)).not.toContain(secret);
});

test.each([
  ['opencode', 'v2-basic', '2.2.5'],
  ['kilo', 'basic', '7.7.7'],
  ['kilo', 'json-derived', '1.0.0'],
  ['hermes', 'basic', '25'],
])('gives the version in a store of %s', async (provider, name, version) => {
  const home = tempHome(new URL(`../../../fixtures/${provider}/${name}/home`, import.meta.url));
  expect((await surveyOf(home, provider)).versions).toEqual([version]);
});
