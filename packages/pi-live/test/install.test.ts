import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fingerprint } from '@turntail/testing';
import { build } from 'tsup';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { installExtension, removeExtension } from '../src/index.ts';
import { standalone } from '../standalone.ts';
import { agentFolder, dial, fakePi, until } from './fake-pi.ts';

const outDir = mkdtempSync(join(tmpdir(), 'pi-'));
const built = join(outDir, 'extension.js');
beforeAll(() => build({ ...standalone, outDir, config: false }));
afterAll(() => rmSync(outDir, { recursive: true }));

test('installs one file that needs nothing but Node', async () => {
  const fake = fakePi();
  const code = readFileSync(await installExtension(fake.folder, built));
  expect(readdirSync(join(fake.folder, 'extensions'))).toEqual(['turntail-live.js']);
  // A module with no location can resolve no package and no neighbour.
  await fake.load({}, (await import(`data:text/javascript;base64,${code.toString('base64')}`)).default);
  const line = await dial(fake.path, 'page');
  await until(() => line.received);
  expect(JSON.parse(line.received)).toMatchObject({ challenge: 'c', leaf: null });
});

test("says that the extension's code is missing, and changes nothing", async () => {
  const folder = agentFolder();
  const before = fingerprint(folder);
  await expect(installExtension(folder, join(folder, 'absent.js'))).rejects.toThrow('A bundle must ship');
  expect(fingerprint(folder)).toEqual(before);
});

test('installs again and removes without touching any other file', async () => {
  const folder = agentFolder();
  mkdirSync(join(folder, 'extensions'));
  for (const name of ['settings.json', 'extensions/mine.js']) writeFileSync(join(folder, name), name);
  const before = fingerprint(folder);
  const path = await installExtension(folder, built);
  expect(await installExtension(folder, built)).toBe(path);
  expect(await removeExtension(folder)).toBe(path);
  expect(await removeExtension(folder)).toBeUndefined();
  expect(fingerprint(folder)).toEqual(before);
});

test.each([
  ['file', (path) => writeFileSync(path, 'mine')],
  ['link', (path) => symlinkSync(built, path)],
])("neither replaces nor removes somebody else's %s", async (_name, make) => {
  const folder = agentFolder();
  mkdirSync(join(folder, 'extensions'));
  make(join(folder, 'extensions', 'turntail-live.js'));
  await expect(installExtension(folder, built)).rejects.toThrow(/left alone/);
  await expect(removeExtension(folder)).rejects.toThrow(/left alone/);
});

test('says what is wrong with a folder', async () => {
  const folder = agentFolder();
  const deep = join(folder, 'x'.repeat(100));
  await expect(installExtension(deep, built)).rejects.toThrow(/Run Pi once/);
  mkdirSync(deep);
  await expect(installExtension(deep, built)).rejects.toThrow(/too long/);
  writeFileSync(join(folder, 'extensions'), '');
  await expect(installExtension(folder, built)).rejects.toMatchObject({ code: 'access_denied' });
});
