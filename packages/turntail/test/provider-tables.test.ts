// The manual's lists of providers, against the readers and their fixtures.
import { readdirSync, readFileSync } from 'node:fs';
import { tempHome } from '@turntail/testing';
import { expect, onTestFinished, test } from 'vitest';
import * as turntail from '../src/index.ts';

const { PROVIDERS, spend } = turntail;
const ids = Object.keys(PROVIDERS);
const urlOf = (path) => new URL(`../../../${path}`, import.meta.url);
const read = (path) => readFileSync(urlOf(path), 'utf8').replaceAll('\r\n', '\n');

/** The rows of the first table under a heading of docs/providers.md, by the names of its columns. */
function tableUnder(heading) {
  const [table] = read('docs/providers.md')
    .split(`# ${heading}\n`)[1]
    .match(/(^\|.*\n)+/m);
  const [names, , ...rows] = table
    .trim()
    .split('\n')
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  return rows.map((cells) => Object.fromEntries(names.map((name, column) => [name, cells[column]])));
}

const listed = tableUnder('Providers').map((row) => ({
  id: row['Id and aliases'].split('`')[1],
  name: /\[(.*)\]/.exec(row.Provider)[1],
  factory: row.Factory.split('`')[1],
}));

test('every table has every provider, with its factory, and every count is right', () => {
  const exported = new Map(Object.entries(turntail));
  expect(Object.fromEntries(listed.map(({ id, factory }) => [id, exported.get(factory)]))).toEqual(PROVIDERS);
  for (const heading of ['What each provider gives', 'While an agent works']) {
    expect(tableUnder(heading).map((row) => row.Provider)).toEqual(listed.map(({ name }) => name));
  }
  expect(read('README.md')).toContain(`${ids.length} agents`);
  expect(read('docs/providers.md')).toContain(`there are ${ids.length}.`);
  expect(read('packages/turntail/README.md')).toContain(`${ids.length} coding agents`);
});

/** What a store shows that it holds: for a column, either true or the word that the table must have there. */
async function factsOf(reader) {
  const { sessions } = await reader.sessions({ subagents: true, latest: true });
  const readable = sessions.filter(({ problem }) => !problem);
  const pages = await Promise.all(readable.map(({ id }) => reader.page(id)));
  const entries = pages.flatMap((page) => page.entries);
  const calls = entries.flatMap(({ tools = [] }) => tools);
  const diffs = calls.flatMap(({ changes = [] }) => changes).filter(({ op, diff }) => op === 'update' && diff);
  const { total } = await spend(reader);
  return {
    Diffs: diffs.some(({ numbered }) => numbered) ? 'Numbered' : diffs.length > 0,
    'Exit codes': calls.some(({ exitCode }) => exitCode === 0) ? 'All' : calls.some(({ exitCode }) => exitCode),
    Plans: pages.some(({ plan }) => plan),
    Images: [...entries, ...calls].some(({ images }) => images),
    Subagents: sessions.some(({ parent }) => parent),
    'Git branch': sessions.some(({ git }) => git?.branch),
    Running: sessions.some(({ latest }) => latest?.running !== undefined),
    Spending: total.recordedUsd ? 'Cost' : Object.keys(total.usage).length > 0,
    Resume: readable.length > 0 && (await reader.locate(readable[0].id)).resume !== undefined,
  };
}

// The fixtures do not show all that a store can hold, so this finds only what the table leaves out.
test.for(listed)("the table has all that $name's fixtures show", async ({ id, name }) => {
  const row = tableUnder('What each provider gives').find(({ Provider }) => Provider === name);
  for (const fixture of readdirSync(urlOf(`fixtures/${id}`))) {
    const reader = PROVIDERS[id]({ home: tempHome(urlOf(`fixtures/${id}/${fixture}/home`)), images: true });
    onTestFinished(() => reader.close());
    for (const [column, fact] of Object.entries(await factsOf(reader))) {
      if (fact) expect(row[column], `${column}, in ${fixture}`).toMatch(fact === true ? /\w/ : fact);
    }
  }
});
