import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { byTurn, tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { wren } from '../src/wren.ts';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const blocks = (language) =>
  read('../../../docs/writing-a-reader.md')
    .split(`\`\`\`${language}\n`)
    .slice(1)
    .map((rest) => rest.split('```')[0]);

test("the guide's code is the example's", () => {
  expect(blocks('ts')).toEqual([read('../src/wren.ts'), read('wren.test.ts')]);
});

test('the reader takes under 80 lines', () => {
  expect(read('../src/wren.ts').split('\n').length).toBeLessThan(80);
});

test("the reader reads the guide's sample", async () => {
  const root = tempHome();
  writeFileSync(join(root, 'sample.jsonl'), blocks('jsonl')[0]);
  const { entries } = await wren({ roots: [root] }).page({ cwd: '/srv/shop' });
  expect(byTurn(entries)).toMatchObject([
    { prompt: 'Do the tests pass?', replies: ['Yes.'], tools: [{ title: 'npm test', status: 'ok' }] },
  ]);
});
