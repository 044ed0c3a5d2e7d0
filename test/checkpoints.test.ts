import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readAll, tempHome } from '../packages/testing/src/index.ts';
import { changesSince, createHistory } from '../packages/turntail/src/index.ts';

// Checkpoints as past releases issued them, each with the id of the copy's last entry. Add to them; never renew them.
const saved = JSON.parse(readFileSync(join(import.meta.dirname, 'checkpoints.json'), 'utf8'));

test.for(saved)('a checkpoint of version $version into $fixture goes on where it stopped', async (issued) => {
  const home = tempHome();
  cpSync(join(import.meta.dirname, '../fixtures', issued.fixture, 'home'), home, { recursive: true });
  const history = createHistory({ home });
  onTestFinished(() => history.close());

  const reader = history.reader(issued.fixture.split('/')[0]);
  const entries = await readAll(reader, issued.session);
  const step = await changesSince(reader, issued.session, { checkpoint: issued.checkpoint });
  expect(step.keepThrough).toBe(issued.last);
  expect(step.entries).toEqual(entries.slice(entries.findIndex(({ id }) => id === issued.last) + 1));
});
