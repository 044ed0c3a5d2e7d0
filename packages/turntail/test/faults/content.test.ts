// Stores as editors, sync tools and other systems leave them.
import { readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { collect, filesIn, plainTurns, prompt, tempHome, tool, writeSession } from '@turntail/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { forkAt as forkClaude } from '../../../reader-claude/src/native/index.ts';
import { forkAt as forkDsh } from '../../../reader-dsh/src/native.ts';
import { searchSteps } from '../../src/index.ts';
import { coldRead, editText, editValues, finished, providers, subjectOf } from './rig.ts';

const IN_ONE_DATABASE = ['opencode', 'kilo', 'hermes', 't3', 'goose', 'openclaw', 'cursor-editor'];
const IN_PLAIN_TEXT = providers.filter((name) => ![...IN_ONE_DATABASE, 'antigravity', 'dsh'].includes(name));

function readerOf(provider, home) {
  const reader = subjectOf(provider).reader({ home });
  onTestFinished(() => reader.close());
  return reader;
}

/** A store whose only call has these members in its input, beside the command. */
async function withInput(provider, members) {
  const padding = 'P'.repeat(2 * members.length);
  const store = await finished(provider, [prompt('Go'), tool({ command: `ls${padding}`, output: 'Done' })]);
  // The backslashes before the closing quote tell how deep in strings this JSON lies.
  const command = new RegExp(`(?<=(?:command|cmd|CommandLine)\\\\*":\\\\*"ls)${padding}(\\\\*)"`, 'g');
  // Cline's tool takes a list of commands.
  const list = new RegExp(`(?<="commands": \\[\\s*"ls)${padding}"\\s*\\]`, 'g');
  for (const path of store.files) {
    editText(path, (text) =>
      text
        .replace(command, (all, escapes) => `",${members}`.replaceAll('"', `${escapes}"`).padEnd(all.length))
        .replace(list, `"],${members}`),
    );
  }
  return (await coldRead(store)).flatMap((entry) => entry.tools ?? [])[0];
}

describe.each(providers)('%s', (provider) => {
  test('keeps a __proto__ key as data', async () => {
    const { input } = await withInput(provider, '"__proto__":{"polluted":true}');
    expect(JSON.stringify(input)).toContain('"__proto__":{"polluted":true}');
    expect([input.polluted, {}.polluted]).toEqual([undefined, undefined]);
  });

  test('marks an input that is nested too deep', async () => {
    const call = await withInput(provider, `"deep":${'['.repeat(40)}${']'.repeat(40)}`);
    expect(call).toMatchObject({ title: 'ls', omitted: ['input'] });
  });

  test.each([
    ['/home/dev/my shop', ['/home/dev/my shop/', '/home/dev//my shop'], '/home/dev/my-shop'],
    ['/home/dev/caf\u00e9', ['/home/dev/cafe\u0301'], '/home/dev/cafe'],
    ['/home/dev/cafe\u0301', ['/home/dev/caf\u00e9/'], '/home/dev/caf\u00e8'],
    ['C:\\Users\\dev\\shop', ['c:/users/dev/shop', 'C:\\Users\\dev\\shop\\'], 'D:\\Users\\dev\\shop'],
  ])('finds a session of %s under its other spellings', async (cwd, spellings, other) => {
    const home = tempHome();
    const id = writeSession(subjectOf(provider).writer, home, plainTurns(1), { cwd });
    const reader = readerOf(provider, home);
    for (const spelling of [cwd, ...spellings]) {
      expect((await reader.sessions({ cwd: spelling })).sessions, spelling).toMatchObject([{ id }]);
      expect(await reader.session({ cwd: spelling }), spelling).toMatchObject({ id });
    }
    expect((await reader.sessions({ cwd: other })).sessions).toEqual([]);
  });

  test('lists and searches the sessions on either side of a ruined one', async () => {
    const home = tempHome();
    const write = (seed, text) => writeSession(subjectOf(provider).writer, home, [prompt(text)], { seed });
    const [older, , newer] = [write(1, 'A needle'), write(2, 'RUINED'), write(3, 'A needle')];
    const ruined = filesIn(home).filter((path) => {
      let holds = false;
      editText(path, (text) => {
        holds = text.includes('RUINED');
        return text.replaceAll('RUINED', '"\0\xff{[\\');
      });
      return holds && !readFileSync(path, 'latin1').includes('A needle');
    });
    for (const path of ruined) writeFileSync(path, Buffer.alloc(5000, '\xff{\n', 'latin1'));

    const reader = readerOf(provider, home);
    expect((await reader.sessions()).sessions.map(({ id }) => id)).toEqual(expect.arrayContaining([older, newer]));
    const hits = (await collect(searchSteps(reader, { query: 'needle' }))).flatMap((step) => step.hits);
    expect(hits.map(({ session }) => session).sort()).toEqual([older, newer].sort());
  });
});

describe.each([
  [
    'a token count stored as text',
    ['claude', 'pi', 'codex', 'kimi', 'dsh', 'opencode'],
    /("output(?:_tokens|Tokens)?":)(\d+)/g,
    '$1"$2"',
  ],
  [
    'a block whose text is null',
    ['claude', 'pi', 'codex', 'kimi', 'dsh', 'cursor'],
    /"text":"Answer 2[^"]*"/g,
    '"text":null',
  ],
])('%s', (_, affected, field, damaged) => {
  test.each(affected)('costs %s only itself, and is counted', async (provider) => {
    const store = await finished(provider);
    expect((await store.reader().page(store.id)).diagnostics).toEqual([]);
    for (const path of store.files) editValues(path, (text) => text.replace(field, damaged));
    const { entries, diagnostics } = await store.reader().page(store.id);
    expect(diagnostics).toMatchObject([{ code: 'malformed_field' }]);
    expect(entries.map(({ text }) => text)).toEqual(expect.arrayContaining(['Answer 1', 'Question 2', 'Answer 3']));
  });
});

test.each([
  ['claude', forkClaude],
  ['dsh', forkDsh],
])('%s copies a deeply nested record into a fork, or says that it cannot', async (provider, forkAt) => {
  const { id, files, entries, reader } = await finished(provider);
  const deep = `"deep":${'['.repeat(50_000)}${']'.repeat(50_000)}`;
  for (const path of files) editText(path, (text) => text.replaceAll('"text":"Answer 1"', `$&,${deep}`));
  // In Node 26, `JSON.stringify` can write most values at any depth.
  const outcome = await forkAt(reader(), id, entries[0].id).then(
    (plan) => (Buffer.from(plan.files[0].bytes).includes(deep) ? 'copied' : 'lost'),
    ({ code }) => code,
  );
  expect(outcome).toBeOneOf(['copied', 'too_large']);
});

describe.each(IN_PLAIN_TEXT)('%s', (provider) => {
  test.each([
    ['a BOM and CRLF', (text) => `\xef\xbb\xbf${text.replaceAll('\n', '\r\n')}`],
    ['no last newline', (text) => text.trimEnd()],
  ])('reads files with %s as clean ones', async (_, edit) => {
    const store = await finished(provider);
    const { title, cwd } = await store.reader().session(store.id);
    for (const path of store.files) editText(path, edit);
    // Where records have no ids, an entry is named after its place in the file.
    const withoutIds = (entries) => JSON.stringify(entries, (key, value) => (key === 'id' ? undefined : value));
    expect(withoutIds(await coldRead(store))).toBe(withoutIds(store.entries));
    expect((await store.reader().sessions()).sessions).toMatchObject([{ id: store.id, title, cwd }]);
  });

  test('refuses UTF-16, and names the encoding as the cause', async () => {
    const store = await finished(provider);
    const refusal = { code: 'unsupported_format', message: expect.stringContaining('it is UTF-16') };
    const outcomes = [];
    for (const path of store.files) {
      const clean = readFileSync(path);
      writeFileSync(path, `\ufeff${clean}`, 'utf16le');
      outcomes.push(await coldRead(store));
      writeFileSync(path, clean);
    }
    const refused = outcomes.filter((outcome) => !isDeepStrictEqual(outcome, store.entries));
    expect(refused).toMatchObject([refusal, ...refused.slice(1).map(() => refusal)]);
  });
});
