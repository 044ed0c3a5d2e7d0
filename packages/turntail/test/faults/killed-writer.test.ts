import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { byTurn, fingerprint, follow, tempHome } from '@turntail/testing';
import { expect, onTestFinished, test } from 'vitest';
import { bundle, messageOf } from './child.ts';
import { coldRead, providers, shows, subjectOf } from './rig.ts';

const startWriter = await bundle('doomed-writer');

test.each(providers)('%s shows all that a writer had written, wherever it is killed', async (provider) => {
  const home = tempHome();
  const open = () => subjectOf(provider).reader({ home });
  const reader = open();
  onTestFinished(() => reader.close());

  // The second writer starts on what the first one left.
  for (const seed of ['1', '2']) {
    const writer = startWriter([provider, home, seed]);
    const id = await messageOf(writer);
    const viewer = follow(reader, id);
    await viewer.until(() => viewer.entries.length > 0);
    writer.send(randomInt(60));
    await messageOf(writer);
    writer.kill('SIGKILL');
    await once(writer, 'exit');

    const entries = await coldRead({ reader: open, id });
    await shows(viewer, entries);
    const turns = byTurn(entries);
    expect(turns.map(({ prompt }) => prompt)).toEqual(turns.map((_, index) => `Question ${index + 1}`));
    const whole = turns.slice(0, Math.max(1, turns.length - 1));
    expect(whole.map(({ replies }) => replies)).toEqual(whole.map((_, index) => [`Answer ${index + 1}`]));
  }

  // Not even the last reader to leave may fold a dead writer's log into its database.
  reader.close();
  const left = fingerprint(home);
  const last = open();
  expect((await last.sessions()).sessions).toHaveLength(2);
  last.close();
  expect(fingerprint(home)).toEqual(left);
});
