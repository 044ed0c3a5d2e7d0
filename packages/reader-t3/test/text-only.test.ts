import { isEntry } from '@turntail/core/provider';
import { collect, prompt, reply, stage, tool } from '@turntail/testing';
import { t3V2Writer, t3Writer } from '@turntail/writers/t3';
import { expect, test } from 'vitest';
import { t3 } from '../src/index.ts';

test.each([
  ['state.sqlite', t3Writer],
  ['statev2.sqlite', t3V2Writer],
])("leaves calls' inputs and outputs in %s in a plain search", async (_, writer) => {
  const body = 'x'.repeat(1_000_000);
  const { id, reader } = stage({ reader: t3, writer }, [
    prompt('Go'),
    tool({ command: body, output: body }),
    reply('Done'),
  ]);
  const session = await reader().source.open(id);
  const [slim, whole] = [session.walk({ textOnly: true }), session.walk()];
  const wordsIn = async (walk) => (await collect(walk)).filter(isEntry).map((entry) => [entry.id, entry.text]);
  expect(await wordsIn(slim)).toEqual(await wordsIn(whole));
  expect(whole.bytes).toBeGreaterThan(2_000_000);
  expect(slim.bytes).toBeLessThan(20_000);
});
