import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempHome } from '../packages/testing/src/index.ts';
import { createHistory } from '../packages/turntail/src/index.ts';

const fixtures = join(import.meta.dirname, '../fixtures');

// Cursors as past releases issued them, each with the ids of the page that it led to. Add to them; never renew them.
const saved = JSON.parse(readFileSync(join(import.meta.dirname, 'cursors.json'), 'utf8'));

test.for(saved)('a cursor of $release into $fixture gives its page', async (issued) => {
  const home = tempHome();
  cpSync(join(fixtures, issued.fixture, 'home'), home, { recursive: true });
  const history = createHistory({ home, bounds: { cursorTtlMs: Infinity } });
  onTestFinished(() => history.close());

  const [provider] = issued.fixture.split('/');
  const page = await history.reader(provider).page(issued.session, { cursor: issued.cursor, limit: issued.ids.length });
  expect(page.entries.map(({ id }) => id)).toEqual(issued.ids);
});
