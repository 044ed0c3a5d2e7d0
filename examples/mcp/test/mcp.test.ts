import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { prompt, reply, tempHome, writeSession } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { piWriter } from '@turntail/writers/pi';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';

test("lets an MCP client list, search and read two agents' sessions in one project, and no others", async () => {
  const [home, project] = [tempHome(), resolve('/srv/shop')];
  const script = [prompt('Fix the cart'), reply('The rounding was wrong'), prompt('Thanks'), reply('Welcome')];
  const id = writeSession(claudeWriter, home, script, { cwd: project, seed: 1 });
  writeSession(piWriter, home, [prompt('Add a test')], { cwd: join(project, 'api'), seed: 2 });
  const other = writeSession(piWriter, home, [prompt('Rounding of wages')], { cwd: `${project}ping`, seed: 3 });

  const outfile = join(tempHome(), 'main.mjs');
  await build({
    entryPoints: [join(import.meta.dirname, '../src/main.ts')],
    conditions: ['@turntail/source'],
    external: ['better-sqlite3'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    outfile,
  });
  const client = new Client({ name: 'test', version: '1.0.0' });
  onTestFinished(() => client.close());
  const env = { HOME: home, USERPROFILE: home };
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [outfile, project], env }));
  const call = (name, input = {}) => client.callTool({ name, arguments: input });
  const json = async (name, input?) => JSON.parse((await call(name, input)).content[0].text);

  const { sessions } = await json('list_sessions');
  expect(sessions.map(({ title }) => title).sort()).toEqual(['Add a test', 'Fix the cart']);
  const { hits } = await json('search_sessions', { query: 'rounding' });
  expect(hits).toMatchObject([{ provider: 'claude', session: id }]);
  expect(await json('search_sessions', { query: 'wages' })).toEqual({ hits: [], cursor: null, skipped: 0 });

  const session = { provider: 'claude', session: id };
  const around = await json('read_session', { ...session, around: hits[0].anchor, limit: 1 });
  expect(around.entries).toMatchObject([{ text: 'The rounding was wrong' }]);
  const { cursor } = await json('read_session', { ...session, limit: 3 });
  expect((await json('read_session', { ...session, cursor })).entries).toMatchObject([{ text: 'Fix the cart' }]);

  const refusal = await call('read_session', { provider: 'pi', session: other });
  expect(refusal).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('not in this project') }] });
  expect(await call('read_session', { provider: 'nano', session: id })).toMatchObject({ isError: true });
});
