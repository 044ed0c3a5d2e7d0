import { tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { claude } from '../src/index.ts';

test('says of an output that Claude cut, and only of that, that its last piece does not complete it', async () => {
  const reader = claude({ home: tempHome(new URL('../../../fixtures/claude/big-output/home', import.meta.url)) });
  const [{ id }] = (await reader.sessions()).sessions;
  const [prompt, { id: entry, tools }] = (await reader.page(id)).entries;
  expect(await reader.text(id, { entry, tool: tools[0].id })).toMatchObject({ next: null, partial: true });
  expect(await reader.text(id, { entry: prompt.id })).not.toHaveProperty('partial');
});
