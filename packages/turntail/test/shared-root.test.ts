import { join } from 'node:path';
import { exportAll } from '@turntail/export';
import { createFeed } from '@turntail/feed';
import { searchSteps } from '@turntail/search';
import { collect } from '@turntail/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createHistory } from '../src/index.ts';
import { finished } from './faults/rig.ts';

test('a session in a root that several agents share is met once, whoever asks', async () => {
  const { home, id } = await finished('pi');
  const history = createHistory({ home, env: { PI_CODING_AGENT_DIR: join(home, '.pi', 'agent') } });
  onTestFinished(history.close);
  const { readers } = history;
  const own = [{ provider: 'pi', id }];
  const finders = await Promise.allSettled(readers.map((reader) => reader.session(id)));
  expect(finders.filter(({ status }) => status === 'fulfilled').length).toBeGreaterThan(1);

  expect((await history.sessions()).sessions).toMatchObject(own);
  for await (const update of createFeed().sessions(readers)) {
    expect(update.sessions).toMatchObject(own);
    break;
  }
  for (const session of [undefined, id]) {
    const steps = await collect(searchSteps(readers.toReversed(), { query: 'Question 1', session }));
    expect(steps.flatMap(({ hits }) => hits)).toMatchObject([{ provider: 'pi' }]);
  }
  const rows = await collect(exportAll(readers));
  expect(new Set(rows.map((row) => JSON.parse(row).provider))).toEqual(new Set(['pi']));
});
