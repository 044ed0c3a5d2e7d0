// Feeds of stores that another process changes in place: documents that are emptied and written again, Copilot's rewind,
// and databases whose rows are replaced.
import { byTurn, compact, follow, plainTurns, prompt, readAll, reply, tempHome, tool, undo } from '@turntail/testing';
import { expect, onTestFinished, test } from 'vitest';
import { PROVIDERS } from '../../src/providers.ts';
import { bundle, messageOf } from './child.ts';

const startWriter = await bundle('rewriting-writer');
const promptsOf = (entries) => byTurn(entries).map(({ prompt }) => prompt);

async function followed(provider, writer, script) {
  const home = tempHome();
  const child = startWriter([writer, home]);
  const id = await messageOf(child);
  async function write(actions) {
    child.send(actions);
    await messageOf(child);
  }
  await write(script);
  const reader = PROVIDERS[provider]({ home });
  onTestFinished(() => reader.close());
  const viewer = follow(reader, id);
  await viewer.settle();
  return { home, id, reader, viewer, write };
}

test.each([
  ['gemini', 'geminiDocumentWriter'],
  ['qwen', 'qwenDocumentWriter'],
  ['copilot', 'copilotDocumentWriter'],
  ['cline', 'clineWriter'],
  ['cline', 'clineTaskWriter'],
  ['goose', 'gooseWriter'],
  ['openclaw', 'openclawWriter'],
  ['cursor-editor', 'cursorEditorWriter'],
])('%s sends what %s adds as changes alone, however its saves are torn', async (provider, writer) => {
  const { home, id, viewer, write } = await followed(provider, writer, plainTurns(1));
  await write(plainTurns(5, 2));
  await viewer.settle();
  expect(viewer.entries).toEqual(await readAll(PROVIDERS[provider]({ home }), id));
  expect(promptsOf(viewer.entries)).toHaveLength(6);
  expect(new Set(viewer.updates.slice(1).map(({ type }) => type))).toEqual(new Set(['change']));
});

test.each([
  ['gemini', 'geminiDocumentWriter', []],
  ['copilot', 'copilotWriter', [compact()]],
  ['cline', 'clineTaskWriter', [compact()]],
  ['goose', 'gooseWriter', [compact()]],
  ['openclaw', 'openclawWriter', [compact()]],
  ['cursor-editor', 'cursorEditorWriter', []],
])('%s follows a rewind, though the store is soon longer than it was', async (provider, writer, compaction) => {
  const script = [...plainTurns(2), ...compaction, ...plainTurns(2, 3)];
  const { id, reader, viewer, write } = await followed(provider, writer, script);
  const undone = await reader.page(id, { limit: 2 });
  await write([undo(1, 'Instead'), ...plainTurns(2, 5)]);
  await viewer.settle();
  expect(promptsOf(viewer.entries)).toEqual([
    'Question 1',
    'Question 2',
    'Question 3',
    'Instead',
    'Question 5',
    'Question 6',
  ]);
  await expect(reader.page(id, { cursor: undone.cursor })).rejects.toMatchObject({ code: 'cursor_stale' });
});

test("a cursor below Copilot's rewind still gives its page, though the events that it names have moved", async () => {
  const { id, reader, write } = await followed('copilot', 'copilotWriter', [
    ...plainTurns(1),
    compact(),
    ...plainTurns(2, 2),
  ]);
  const { cursor } = await reader.page(id, { limit: 2 });
  const before = await reader.page(id, { cursor });
  await write([...plainTurns(1, 4), undo(1, 'Instead')]);
  expect((await reader.page(id, { cursor })).entries).toEqual(before.entries);
});

test.each([
  ['cline', 'clineWriter'],
  ['goose', 'gooseWriter'],
  ['openclaw', 'openclawWriter'],
])('%s follows a turn with a long output, and a compaction after it', async (provider, writer) => {
  const { viewer, write } = await followed(provider, writer, plainTurns(2));
  const calls = tool({ command: 'make a', output: 'Built. '.repeat(2000) }, { command: 'make b', output: 'No' });
  for (const action of [prompt('Build both'), calls, reply('Done'), compact()]) {
    await write([action]);
    await viewer.settle();
  }
  expect(viewer.entries.slice(-3)).toMatchObject([
    { tools: [{ status: 'ok' }, { output: 'No' }] },
    { text: 'Done' },
    { kind: 'compaction' },
  ]);
});
