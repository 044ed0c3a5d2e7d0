import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const files = readdirSync(new URL('../src', import.meta.url), { recursive: true })
  .map((name) => String(name).replaceAll('\\', '/'))
  .filter((name) => name.endsWith('.ts'));
const importsOf = (file) =>
  Array.from(read(`../src/${file}`).matchAll(/from '(\..*?)'/g), ([, path]) => posix.join(file, '..', path));

test('imports only upwards in the table of docs/architecture.md', () => {
  const [, section] = /^## Inside the feed$(.*?)^## /ms.exec(read('../../../docs/architecture.md'));
  const parts = section.match(/(?<=^\| )`.*?(?= \|)/gm).flatMap((cell) => cell.match(/[\w.]+/g));
  const rank = (file) => parts.indexOf(file.split('/')[0]);
  expect(files.filter((file) => rank(file) < 0 || importsOf(file).some((to) => rank(to) > rank(file)))).toEqual([]);
});

test('has no import circles, not even of types', () => {
  const left = new Set(files);
  for (const _ of files) for (const file of left) if (!importsOf(file).some((to) => left.has(to))) left.delete(file);
  expect([...left]).toEqual([]);
});
