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
  const countThrough = (last) => entries.findIndex(({ id }) => id === last) + 1;
  // The copy's last few entries are sent again if a later release gives them more fields.
  expect(countThrough(step.keepThrough)).toBeGreaterThan(0);
  expect(countThrough(step.keepThrough)).toBeLessThanOrEqual(countThrough(issued.last));
  expect(step.entries).toEqual(entries.slice(countThrough(step.keepThrough)));
});
