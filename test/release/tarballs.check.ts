import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import { build } from 'esbuild';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import ts from 'typescript';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { recipe } from '../recipes.ts';
import { entriesOf, filesIn, published, read, root, run } from './workspace.ts';

const scratch = mkdtempSync(join(tmpdir(), 'turntail-packed-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const tarballOf = (name) => join(scratch, `${name.replace('@', '').replace('/', '-')}.tgz`);

const { packageManager } = JSON.parse(read(root, 'package.json'));
const pnpm = (args, cwd) => run('npx', ['--yes', packageManager, ...args], { cwd });

beforeAll(async () => {
  const filters = published.flatMap(({ folder }) => ['--filter', `./packages/${folder}`]);
  await pnpm([...filters, 'pack', '--out', join(scratch, '%s.tgz')], root);
});

describe.for(published)('$manifest.name', ({ manifest }) => {
  const bytes = () => new Uint8Array(readFileSync(tarballOf(manifest.name)));

  test('passes publint', async () => {
    const { messages, pkg } = await publint({ pack: { tarball: bytes().buffer }, level: 'warning' });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  test('passes attw', async () => {
    const { types, problems } = await checkPackage(createPackageFromTarballData(bytes()));
    expect(types).toEqual({ kind: 'included' });
    expect(problems).toEqual([]);
  });

  test('links from its README only to the web and to its own files', () => {
    const files = createPackageFromTarballData(bytes());
    const folder = `/node_modules/${manifest.name}`;
    const links = localLinks(files.readFile(`${folder}/README.md`));
    expect(links.filter((link) => !files.fileExists(posix.join(folder, link)))).toEqual([]);
  });
});

/** The files that a Markdown text links to or shows, in any of the ways to write a link. */
function localLinks(markdown) {
  const prose = markdown.replaceAll(/```.*?```|`.*?`/gs, '');
  const links = prose.matchAll(/(?:\]\(|^\[.+?\]:|\b(?:href|src)=["'])\s*([^\s)"'#]*)/gm);
  return [...links].map(([, link]) => link).filter((link) => link && !URL.canParse(link));
}

test('finds the links that could fail from a tarball', () => {
  const local = '[a](../a.md#top) ![b](b.png "B") <img src="c.png">\n[d]: /docs/d.md\n';
  const others = '[web](https://example.com) [heading](#top) `code[0](x)`';
  expect(localLinks(local + others)).toEqual(['../a.md', 'b.png', 'c.png', '/docs/d.md']);
});

/** The release of better-sqlite3 that npm picks for this Node. */
const DRIVER = Number.parseInt(process.versions.node, 10) < 22 ? 12 : 13;

/** An empty project that depends on some packages. Ours come from the tarballs. */
function newHost(names) {
  const host = mkdtempSync(join(scratch, 'host-'));
  const tarballs = (list) => Object.fromEntries(list.map((name) => [name, `file:${tarballOf(name)}`]));
  const overrides = tarballs(published.map(({ manifest }) => manifest.name));
  const manifest = { dependencies: tarballs(names), overrides, pnpm: { overrides } };
  writeFileSync(join(host, 'package.json'), JSON.stringify(manifest));
  return host;
}

/** A project that has installed some packages with npm. As with npm 12, no install script runs. */
async function install(...names) {
  const host = newHost(names);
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

const [{ id: hermesId }] = JSON.parse(read(root, 'fixtures/hermes/basic/truth.json')).sessions;
/** Prints Hermes's sessions, or why its database could not be read. */
const LIST = "createHistory().reader('hermes').sessions().then((listed) => console.log(JSON.stringify(listed)));";
const withDatabase = (cwd) => ({ cwd, env: homeWith('hermes/basic').env });

describe('a host of turntail', () => {
  const driver = 'node_modules/better-sqlite3';
  let host;
  beforeAll(async () => {
    host = await install('turntail');
    // Release 13 ships its binaries. 12 would compile, so it gets the workspace's, with the code that goes with it.
    for (const part of DRIVER === 12 ? ['lib', 'build/Release/better_sqlite3.node'] : []) {
      cpSync(join(root, 'packages/sqlite', driver, part), join(host, driver, part), { recursive: true });
    }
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

  test('reads a database, with the release of better-sqlite3 that suits its Node', async ({ annotate }) => {
    const { version } = JSON.parse(read(host, driver, 'package.json'));
    await annotate(`Node ${process.versions.node}, better-sqlite3 ${version}`);
    expect(Number.parseInt(version, 10)).toBe(DRIVER);
    const listed = await run(join(host, 'node_modules/.bin/turntail'), ['list', '--json'], withDatabase(host));
    expect(listed).toContain(hermesId);
  });

  // Bun cannot load release 12.
  test.runIf(DRIVER === 13 && spawnSync('bun', ['--version']).status === 0)('runs on Bun', async () => {
    const imports = "import { createFeed, createHistory } from 'turntail';";
    expect(await run('bun', ['--eval', imports + LIST], withDatabase(host))).toContain(hermesId);
    await expectToFollow(host, 'bun', ['--eval', imports + START]);
  });

  test.for([
    ['esm', 'main.mjs'],
    ['cjs', 'main.cjs'],
  ])('works as one %s file, with only better-sqlite3 beside it', async ([format, name]) => {
    const app = mkdtempSync(join(scratch, 'app-'));
    const contents = `import { createFeed, createHistory } from 'turntail'; if (process.argv[2]) { ${START} } else ${LIST}`;
    const { warnings } = await build({
      stdin: { contents, resolveDir: host },
      bundle: true,
      platform: 'node',
      format,
      external: ['better-sqlite3'],
      outfile: join(app, name),
    });
    expect(warnings).toEqual([]);
    await expectToFollow(app, 'node', [name, 'follow']);
    expect(await run('node', [name], withDatabase(app))).toContain('is not installed');

    mkdirSync(join(app, 'node_modules'));
    symlinkSync(join(host, driver), join(app, driver), 'junction');
    expect(await run('node', [name], withDatabase(app))).toContain(hermesId);
  });

  test.for(['commonjs', 'node16', 'nodenext'])('gets types when it compiles to CommonJS with module: %s', (module) => {
    const file = join(host, 'main.ts');
    const code = `import { createHistory } from 'turntail';
      import { createHandler } from 'turntail/http';
      createHistory({ home: 1 });
      createHandler(1);`;
    writeFileSync(file, code);
    const given = { module, target: 'ES2022', lib: ['ES2022'], types: [], strict: true, skipLibCheck: true };
    const program = ts.createProgram([file], ts.convertCompilerOptionsFromJson(given, host).options);
    const faults = program.getSemanticDiagnostics(program.getSourceFile(file));
    expect(faults.map(({ start, length }) => code.slice(start, start + length))).toEqual(['home', '1']);
  });
});

// pnpm takes the newest release in a range, whatever Node it needs.
test('a host that installs with pnpm reads a database, or on Node 20 is told how to', async () => {
  const host = newHost(['turntail']);
  await pnpm(['install', '--ignore-scripts', '--prefer-offline'], host);
  const listed = await run('node', asModule(`import { createHistory } from 'turntail'; ${LIST}`), withDatabase(host));
  expect(listed).toMatch(DRIVER === 13 ? hermesId : /needs Node 22\.14.*pnpm add/);
});

describe('the recipes of docs/embedding.md', () => {
  let host;
  beforeAll(async () => {
    host = await install('turntail');
    await run('npm', ['install', 'express@5', 'compression@1', '--ignore-scripts', '--prefer-offline'], { cwd: host });
  });
  /** Runs a recipe, and follows a session with a client of it. */
  function expectToServe(heading, clientOptions, setup = '') {
    const code = `
      import { createClient } from 'turntail/client';
      const [isSignedIn, mayRead] = [() => true, () => true];
      ${setup}
      ${recipe(heading)}
      const store = createClient(${clientOptions}).conversation({ provider: 'pi', id: '${id}' });
      store.subscribe(() => console.log(JSON.stringify(store.getSnapshot())));`;
    return expectToFollow(host, 'node', asModule(code));
  }

  test('follow a session through Express with compression', async () => {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address();
    await once(probe.close(), 'close');
    await expectToServe('Express', `{ baseUrl: 'http://127.0.0.1:${port}/history' }`, `process.env.PORT = ${port};`);
  });

  test('follow a session through the route file for Next.js', () =>
    expectToServe(
      'Next.js',
      `{ baseUrl: 'http://localhost/history', fetch: (...args) => handler(new Request(...args)) }`,
    ));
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
