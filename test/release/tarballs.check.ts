import { spawn } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { entriesOf, filesIn, published, read, root, run } from './workspace.ts';

const scratch = mkdtempSync(join(tmpdir(), 'turntail-packed-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const tarballOf = (name) => join(scratch, `${name.replace('@', '').replace('/', '-')}.tgz`);

beforeAll(async () => {
  const { packageManager } = JSON.parse(read(root, 'package.json'));
  const filters = published.flatMap(({ folder }) => ['--filter', `./packages/${folder}`]);
  await run('npx', ['--yes', packageManager, ...filters, 'pack', '--out', join(scratch, '%s.tgz')], { cwd: root });
});

describe.for(published)('$manifest.name', ({ manifest }) => {
  const bytes = () => new Uint8Array(readFileSync(tarballOf(manifest.name)));

  test('passes publint', async () => {
    const { messages, pkg } = await publint({ pack: { tarball: bytes().buffer }, level: 'warning' });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  test('passes attw as an ESM-only package', async () => {
    const { types, problems } = await checkPackage(createPackageFromTarballData(bytes()));
    expect(types).toEqual({ kind: 'included' });
    expect(problems.filter(({ resolutionKind }) => !['node10', 'node16-cjs'].includes(resolutionKind))).toEqual([]);
  });
});

/** The newest release of better-sqlite3 that this Node can run. */
const DRIVER = Number.parseInt(process.versions.node, 10) < 22 ? 12 : 13;

/** An empty project that installs some packages with npm. Ours come from the tarballs, and nothing is compiled. */
async function install(...names) {
  const host = mkdtempSync(join(scratch, 'host-'));
  const tarballs = (list) => Object.fromEntries(list.map((name) => [name, `file:${tarballOf(name)}`]));
  const overrides = { ...tarballs(published.map(({ manifest }) => manifest.name)), 'better-sqlite3': `^${DRIVER}` };
  writeFileSync(join(host, 'package.json'), JSON.stringify({ dependencies: tarballs(names), overrides }));
  await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'], { cwd: host });
  return host;
}

/** A home with copies of some fixtures, and the environment of a user who lives there. */
function homeWith(...cases) {
  const home = mkdtempSync(join(scratch, 'home-'));
  for (const name of cases) cpSync(join(root, 'fixtures', name, 'home'), home, { recursive: true });
  return { home, env: { PATH: process.env.PATH, HOME: home } };
}

/** Expects a program to print the end of Pi's fixture, and then a prompt that is written while it runs. */
async function expectToFollow(host, program, args) {
  const { home, env } = homeWith('pi/basic', 'claude/basic');
  const child = spawn(program, args, { cwd: host, env });
  onTestFinished(() => child.kill());
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));
  const printing = () => expect.poll(() => printed, { timeout: 60_000 });

  await printing().toContain('The tax rate is now 20%.');
  const [transcript] = filesIn(join(home, '.pi'), /\.jsonl$/);
  const last = JSON.parse(read(transcript).trimEnd().split('\n').at(-1));
  const message = { role: 'user', content: 'Still there?' };
  appendFileSync(transcript, `${JSON.stringify({ ...last, id: 'aaaaaaaa', parentId: last.id, message })}\n`);
  await printing().toContain('Still there?');
  return printed;
}

const [{ id }] = JSON.parse(read(root, 'fixtures/pi/basic/truth.json')).sessions;
const FOLLOW = `(async () => {
  for await (const update of feed.subscribe(reader, '${id}')) console.log(JSON.stringify(update));
})();`;
const asModule = (code) => ['--input-type=module', '--eval', code];

describe('a host of turntail', () => {
  let host;
  beforeAll(async () => {
    host = await install('turntail');
  });
  const START = `const [feed, reader] = [createFeed(), createHistory().reader('pi')]; ${FOLLOW}`;

  test('follows a session through import', () =>
    expectToFollow(host, 'node', asModule(`import { createFeed, createHistory } from 'turntail'; ${START}`)));

  test('follows a session through require', () =>
    expectToFollow(host, 'node', ['--eval', `const { createFeed, createHistory } = require('turntail'); ${START}`]));

  test('follows a session through the command line', () =>
    expectToFollow(host, join(host, 'node_modules/.bin/turntail'), ['tail', id]));

  test('serves the viewer', async () => {
    const child = spawn(join(host, 'node_modules/.bin/turntail'), ['serve', '--port', '0'], { env: homeWith().env });
    onTestFinished(() => child.kill());
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));
    await expect.poll(() => printed, { timeout: 60_000 }).toMatch(/http:\S+\n/);
    const [address] = /http:\S+/.exec(printed);
    expect(await (await fetch(address)).text()).toContain('main.js');
    expect((await fetch(new URL('main.js', address))).status).toBe(200);
  });

  test('can require every entry of the packages that come with it', async () => {
    const entries = published.filter(({ folder }) => !['testing', 'fields'].includes(folder)).flatMap(entriesOf);
    const code = `console.log(${JSON.stringify(entries)}.filter(({ specifier }) => !require(specifier)).length)`;
    expect(await run('node', ['--eval', code], { cwd: host, env: homeWith().env })).toBe('0\n');
  });

  test('reads a database, once better-sqlite3 is built', async ({ annotate }) => {
    const list = () =>
      run(join(host, 'node_modules/.bin/turntail'), ['list', '--json'], { env: homeWith('hermes/basic').env });
    const driver = 'node_modules/better-sqlite3';
    const { version } = JSON.parse(read(host, driver, 'package.json'));
    await annotate(`Node ${process.versions.node}, better-sqlite3 ${version}`);
    expect(Number.parseInt(version, 10)).toBe(DRIVER);
    // Release 13 ships its binaries. 12 would compile, so it gets the workspace's, with the code that goes with it.
    for (const part of DRIVER === 12 ? ['lib', 'build/Release/better_sqlite3.node'] : []) {
      cpSync(join(root, 'packages/sqlite', driver, part), join(host, driver, part), { recursive: true });
    }
    expect(await list()).toContain(JSON.parse(read(root, 'fixtures/hermes/basic/truth.json')).sessions[0].id);
  });
});

describe('a host of JSONL readers', () => {
  let host;
  beforeAll(async () => {
    host = await install('@turntail/reader-pi', '@turntail/reader-claude', '@turntail/feed');
  });

  test('gets no native module and no install script', () => {
    expect(filesIn(host, /\.node$|binding\.gyp$/)).toEqual([]);
    expect(read(host, 'package-lock.json')).not.toContain('hasInstallScript');
  });

  test('shares errors and a feed between readers on two copies of core', async () => {
    const core = 'node_modules/@turntail/core';
    cpSync(join(host, core), join(host, 'node_modules/@turntail/reader-pi', core), { recursive: true });
    const code = `
      import assert from 'node:assert';
      import { HistoryError } from '@turntail/core';
      import { createFeed } from '@turntail/feed';
      import { claude } from '@turntail/reader-claude';
      import { pi } from '@turntail/reader-pi';

      const [feed, reader, other] = [createFeed(), pi(), claude()];
      const errors = await Promise.all([reader, other].map((each) => each.page('missing').catch((error) => error)));
      assert.notEqual(errors[0].constructor, errors[1].constructor);
      assert(errors.every((error) => error instanceof HistoryError));

      const [session] = (await other.sessions()).sessions;
      const { value } = await feed.subscribe(other, session.id)[Symbol.asyncIterator]().next();
      assert.equal(value.type, 'reset');
      ${FOLLOW}`;
    await expectToFollow(host, 'node', asModule(code));
  });
});
