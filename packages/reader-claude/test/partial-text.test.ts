import { rmSync } from 'node:fs';
import { tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { claude } from '../src/index.ts';

test("reads a spilled output to its end, and calls the record's start of it partial once the file is gone", async () => {
  const reader = claude({ home: tempHome(new URL('../../../fixtures/claude/big-output/home', import.meta.url)) });
  const [{ id }] = (await reader.sessions()).sessions;
  const [prompt, { id: entry, tools }] = (await reader.page(id)).entries;
  const last = await reader.text(id, { entry, tool: tools[0].id, offset: 199_980 });
  expect(last).toEqual({ text: 'order 0000000010000\n', next: null, length: 200_000 });

  rmSync((await reader.locate(id)).paths[0].replace('.jsonl', ''), { recursive: true });
  expect(await reader.text(id, { entry, tool: tools[0].id })).toMatchObject({ next: null, partial: true });
  expect(await reader.text(id, { entry: prompt.id })).not.toHaveProperty('partial');
});
