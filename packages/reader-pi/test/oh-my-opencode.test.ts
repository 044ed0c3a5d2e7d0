import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listSessions } from '@turntail/core/internal';
import { Journal } from '@turntail/core/jsonl';
import { follow, tempHome, testReader } from '@turntail/testing';
import { ohMyOpenCodeWriter, titleSlot } from '@turntail/writers/pi-relatives';
import { describe, expect, test, vi } from 'vitest';
import { ohMyOpenCode, ohMyPi, pi } from '../src/index.ts';
import { relativeStore, say } from './relatives-store.ts';

const fixtures = new URL('../../../fixtures/omo', import.meta.url);
testReader({ reader: ohMyOpenCode, writer: ohMyOpenCodeWriter, fixtures, runs: 10 });

function store(records, options?) {
  const written = relativeStore('.omo/agent', records, options);
  return { ...written, reader: ohMyOpenCode({ home: written.home }) };
}
const state = (data) => ({ type: 'custom', customType: 'senpi.todo-state', data });
const todo = (content, status = 'pending') =>
  state({ schema: 'v2', phases: [{ name: 'A', tasks: [{ content, status }] }] });
const chatter = (count) => Array.from({ length: count }, () => say('assistant', 'About "senpi.todo-state"'));

test("refuses a file whose header is another session's", async () => {
  const { reader } = store([say('user', 'SECRET')], { header: { id: 'other' } });
  await expect(reader.page('s')).rejects.toMatchObject({ code: 'corrupt' });
  const { sessions } = await reader.sessions();
  expect(sessions).toMatchObject([{ id: 's', problem: 'corrupt' }]);
  expect(JSON.stringify(sessions)).not.toContain('SECRET');
});

describe('the plan', () => {
  test('is the last snapshot on the active branch, however far back', async () => {
    const { reader, append } = store([todo('Old'), todo('Kept', 'abandoned'), ...chatter(300), todo('Undone')]);
    expect((await reader.page('s')).plan).toEqual([{ text: 'Undone', status: 'pending' }]);
    append({ ...say('user', 'Instead'), parentId: 'r301' });
    expect((await reader.page('s', { limit: 1 })).plan).toEqual([{ text: 'Kept', status: 'dropped' }]);
    append({ ...say('user', 'Again'), parentId: null });
    expect(await reader.page('s')).not.toHaveProperty('plan');
  });

  test('is read from the flat list of older releases', async () => {
    const { reader } = store([state({ todos: [{ content: 'Flat', status: 'completed' }] })]);
    expect((await reader.page('s')).plan).toEqual([{ text: 'Flat', status: 'done' }]);
  });

  test.each([null, { schema: 'v3', phases: [] }, { phases: [{ tasks: [{ content: 1 }] }] }])(
    'falls back past the invalid snapshot %j, with a diagnostic',
    async (data) => {
      const { reader, append } = store([todo('Valid'), state(data), ...chatter(5)]);
      const expected = { plan: [{ text: 'Valid' }], diagnostics: [{ code: 'invalid_plan', count: 1 }] };
      expect(await reader.page('s', { limit: 1 })).toMatchObject(expected);
      append(...chatter(1));
      expect(await reader.page('s')).toMatchObject(expected);
    },
  );

  test('resets the feed when it changes, and only then', async () => {
    const { reader, append } = store([say('user', 'Go'), todo('Tax')]);
    const viewer = follow(reader, 's');
    await viewer.settle();
    append(todo('Tax'), ...chatter(1));
    await viewer.settle();
    append(todo('Tax', 'completed'));
    await viewer.until(() => viewer.updates.length === 3);
    expect(viewer.updates.slice(1)).toMatchObject([
      { type: 'change' },
      { type: 'reset', reason: 'plan', page: { plan: [{ status: 'done' }] } },
    ]);
  });

  test('is searched for once, and again only if the file is rewritten', async () => {
    const { reader, append, path } = store([todo('Tax'), ...chatter(50)]);
    await reader.page('s');
    const backward = vi.spyOn(Journal.prototype, 'backward');
    const searches = () => backward.mock.calls.filter(([, , marker]) => marker).length;
    append(...chatter(1));
    expect([(await reader.page('s')).plan[0].text, searches()]).toEqual(['Tax', 0]);
    writeFileSync(path, readFileSync(path, 'utf8').replace('"Tax"', '"V"'));
    expect([(await reader.page('s')).plan[0].text, searches()]).toEqual(['V', 1]);
    backward.mockRestore();
  });
});

describe('a folder that Pi and its relatives share', () => {
  function shared() {
    const home = tempHome();
    relativeStore('all', [say('user', 'Go')], { home, id: 'pi' });
    relativeStore('all', [say('user', 'Go')], { home, id: 'omp', first: [titleSlot('')] });
    relativeStore('all', [{ type: 'custom', customType: 'pi-rules.scan' }, say('user', 'Go')], { home, id: 'omo' });
    return { home, env: { PI_CODING_AGENT_DIR: join(home, 'all') } };
  }

  test.each([
    ['all three', [pi, ohMyPi, ohMyOpenCode], ['omo by omo', 'omp by omp', 'pi by pi']],
    ['two', [ohMyPi, ohMyOpenCode], ['omo by omo', 'omp by omp', 'pi by omp']],
    ['one', [ohMyOpenCode], ['omo by omo', 'omp by omo', 'pi by omo']],
  ])('has each session listed once by %s of the readers', async (_, factories, expected) => {
    const options = shared();
    const sources = factories.map((create) => create(options).source);
    const listed = [];
    let cursor = null;
    do {
      const page = await listSessions(sources, Infinity, { limit: 1, cursor });
      listed.push(...page.sessions.map(({ id, provider }) => `${id} by ${provider}`));
      cursor = page.cursor;
    } while (cursor);
    expect(listed.sort()).toEqual(expected);
  });
});
