import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { byTurn, tempHome } from '@turntail/testing';
import { expect, test } from 'vitest';
import { lark } from '../../json-reader/src/lark.ts';
import { wren } from '../src/wren.ts';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const blocks = (language) =>
  read('../../../docs/writing-a-reader.md')
    .split(`\`\`\`${language}\n`)
    .slice(1)
    .map((rest) => rest.split('```')[0]);

test("the guide's code is that of the examples", () => {
  const files = ['../src/wren.ts', '../../json-reader/src/lark.ts', '../../sqlite-reader/src/finch.ts', 'wren.test.ts'];
  expect(blocks('ts')).toEqual(files.map(read));
});

test('the reader takes under 80 lines', () => {
  expect(read('../src/wren.ts').split('\n').length).toBeLessThan(80);
});

test.each([
  ['jsonl', wren],
  ['json', lark],
])("the reader reads the guide's %s sample", async (language, reader) => {
  const root = tempHome();
  writeFileSync(join(root, `sample.${language}`), blocks(language)[0]);
  const { entries } = await reader({ roots: [root] }).page({ cwd: '/srv/shop' });
  expect(byTurn(entries)).toMatchObject([
    { prompt: 'Do the tests pass?', replies: ['Yes.'], tools: [{ title: 'npm test', status: 'ok' }] },
  ]);
});
