import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { SIGNATURE } from '../../pi-live/src/signature.ts';
import { turntail } from './command-line.ts';

test.each([
  ['an argument', 'given', ['given']],
  ['--home', '.pi/agent', ['--home', '.']],
  ['the environment', 'moved', []],
])('pi remove takes the agent folder from %s', async (_name, folder, args) => {
  const cwd = tempHome();
  const path = join(cwd, folder, 'extensions', 'turntail-live.js');
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, SIGNATURE);
  const remove = () => turntail(['pi', 'remove', ...args], { cwd, env: { PI_CODING_AGENT_DIR: join(cwd, 'moved') } });

  expect(await remove()).toMatchObject({ code: 0, stdout: expect.stringContaining(`Removed ${path}`) });
  expect(existsSync(path)).toBe(false);
  expect(await remove()).toMatchObject({ code: 0, stdout: expect.stringContaining('not installed') });
});

test('pi install makes no agent folder', async () => {
  const home = tempHome();
  const { code, stderr } = await turntail(['pi', 'install', '--home', home]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('Run Pi once')]);
  expect(existsSync(join(home, '.pi'))).toBe(false);
});
