// Whatever has been released must stay. The lists in released/ only grow: `pnpm released` adds today's names to them.
import { cpSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createHandler } from '../../packages/http/src/index.ts';
import { pi } from '../../packages/reader-pi/src/index.ts';
import { tempHome } from '../../packages/testing/src/index.ts';
import { run } from '../../packages/turntail/src/cli/run.ts';
import { loadApi } from './names.ts';
import { read, root } from './workspace.ts';

const listPath = (name) => join(import.meta.dirname, 'released', `${name}.txt`);
const released = (name) => read(listPath(name)).split(/\r?\n/).filter(Boolean);

function addWhenReleasing(name, current: () => string[]) {
  if (process.env.MODE !== 'releasing') return;
  writeFileSync(listPath(name), `${[...new Set([...released(name), ...current()])].sort().join('\n')}\n`);
}

describe('the API', () => {
  const api = loadApi();

  test('has every export and member that was released', () => {
    addWhenReleasing('api', api.all);
    expect(released('api')).toContain('turntail type:HistoryOptions .roots');
    expect(released('api').filter((path) => !api.has(path))).toEqual([]);
  });

  test.for([
    '@turntail/gone createHistory',
    'turntail gone',
    'turntail History',
    'turntail type:History .gone',
    'turntail createHistory (1)',
    'turntail type:ToolCall .status "gone"',
    '@turntail/http/client type:Client .page (1) .gone',
  ])('would miss %s', (path) => expect(api.has(path)).toBe(false));
});

/** Each command, alias, argument, flag and choice that the command line takes, hidden ones too. */
async function commandLine() {
  const { Command } = createRequire(join(root, 'packages/turntail/package.json'))('commander');
  const parse = vi.spyOn(Command.prototype, 'parseAsync');
  await run(['--version'], { stdout: new PassThrough(), stderr: new PassThrough(), env: {}, cwd: root });

  const withChoices = (name, { argChoices = [] }) => [name, ...argChoices.map((choice) => `${name} ${choice}`)];
  const partsOf = (command) => {
    const parts = [
      ...command.registeredArguments.flatMap((argument, index) => withChoices(`(${index})`, argument)),
      ...command.options.flatMap((option) =>
        [option.short, option.long].filter(Boolean).flatMap((flag) => withChoices(flag, option)),
      ),
      ...command.commands.flatMap(partsOf),
    ];
    return [command.name(), ...command.aliases()].flatMap((name) => [name, ...parts.map((part) => `${name} ${part}`)]);
  };
  return partsOf(parse.mock.contexts[0]);
}

test('the command line has every command and flag that was released', async () => {
  const current = await commandLine();
  addWhenReleasing('commands', () => current);
  expect(released('commands')).toContain('turntail export --format ndjson');
  expect(released('commands').filter((part) => !current.includes(part))).toEqual([]);
});

describe('the handler', () => {
  const fixture = join(root, 'fixtures/pi/basic');
  const [{ id }] = JSON.parse(read(fixture, 'truth.json')).sessions;

  /** What is missing of a route, which is written as its method, its path and the names of its parameters. */
  async function missingOf(route: string) {
    const home = tempHome();
    cpSync(join(fixture, 'home'), home, { recursive: true });
    const handler = createHandler({ readers: [pi({ home })], authorize: () => true });
    onTestFinished(() => handler.close());

    const [method, pattern, ...parameters] = route.split(' ');
    const path = pattern.replace(':provider', 'pi').replace(':id', id);
    async function errorOf(target) {
      const response = await handler(new Request(`http://localhost${target}`, { method }));
      return response.ok ? undefined : (await response.json()).error.message;
    }
    if ((await errorOf(path)) === (await errorOf('/no/such/route/at/all'))) return [pattern];
    // No parameter takes a NUL. A route refuses one that it knows by name, and ignores any other.
    const refusals = await Promise.all(parameters.map((name) => errorOf(`${path}?${name}=%00`)));
    return parameters.filter((name, index) => !new RegExp(`\\b${name} must`).test(refusals[index]));
  }

  test.for(released('routes'))('has %s', async (route) => expect(await missingOf(route)).toEqual([]));

  test('would miss a route, a method or a parameter', async () => {
    expect(await missingOf('GET /sessions/:provider/:id/gone')).toEqual(['/sessions/:provider/:id/gone']);
    expect(await missingOf('POST /sessions')).toEqual(['/sessions']);
    expect(await missingOf('GET /sessions limit gone')).toEqual(['gone']);
  });
});
