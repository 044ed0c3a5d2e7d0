import { readAll } from '@turntail/testing';
import { expect, test } from 'vitest';
import { ohMyPi, pi } from '../src/index.ts';
import { relativeStore, say } from './relatives-store.ts';

async function callOf(name, input, result = {}, [create, folder] = [pi, '.pi/agent']) {
  const { home } = relativeStore(folder, [
    say('assistant', [{ type: 'toolCall', id: 'c', name, arguments: input }]),
    say('toolResult', 'Output', { toolCallId: 'c', ...result }),
  ]);
  return (await readAll(create({ home }), 's'))[0].tools[0];
}
const OMP = [ohMyPi, '.omp/agent'];

test.each([
  ['web_search', { queries: ['vat', 'tax'] }, { kind: 'fetch', title: 'vat tax' }],
  ['fetch_content', { url: 'https://shop.test' }, { kind: 'fetch', title: 'https://shop.test' }],
  ['todo', { action: 'add', text: 'Add tax' }, { kind: 'plan', title: 'Add tax' }],
  ['apply_patch', { input: '*** Begin Patch\n*** Update File: a.js\n' }, { kind: 'edit', title: 'a.js' }],
  ['mcp', { server: 'db', tool: 'db_query', args: '{}' }, { title: 'db_query', server: 'db' }],
  ['mcp__db__query', { sql: 'select 1' }, { title: 'select 1', server: 'db' }],
])('gives %s a kind and a title', async (name, input, expected) => {
  expect(await callOf(name, input)).toMatchObject(expected);
});

test.each([
  ['mcp', { details: { error: 'tool_error', server: 'db' } }, { status: 'error', server: 'db' }],
  ['mcp', { details: { error: 'aborted' } }, { status: 'interrupted' }],
  ['db_query', { details: { server: 'db', tool: 'query' } }, { status: 'ok', server: 'db' }],
  ['mcp__db_query', { details: { serverName: 'db', isError: true } }, { status: 'error', server: 'db' }],
  ['bash', { isError: true, content: 'Tool execution was blocked' }, { status: 'denied' }],
  ['bash', { isError: true, content: 'Tool execution was blocked\n\nCommand exited with code 1' }, { status: 'error' }],
  ['bash', { isError: true, content: 'Tool "bash" is blocked by user policy.' }, { status: 'denied' }],
  ['bash', { isError: true, content: '[Command cancelled]\nstarted' }, { status: 'interrupted' }],
])('reads the outcome of %s from %j', async (name, result, expected) => {
  expect(await callOf(name, {}, result)).toMatchObject(expected);
});

test.each([
  ['question', { question: 'Which?', options: [{ label: 'Yen' }] }, { answer: 'Yen' }],
  ['questionnaire', { questions: [{ prompt: 'Which?', options: ['Yen'] }] }, { answers: [{ label: 'Yen' }] }],
])('reads the question and answer of %s', async (name, input, details) => {
  const questions = [{ question: 'Which?', options: ['Yen'], answer: 'Yen' }];
  expect(await callOf(name, input, { details })).toMatchObject({ kind: 'question', title: 'Which?', questions });
});

test.each([
  ['completed', '<output>\nFour.\n</output>', 'ok', 'Four.'],
  ['failed (exit 1)', '<error>No model</error>\n<output>\nFo\n</output>', 'error', 'No model\nFo'],
  ['cancelled', '<preview full-output="agent://A">\nFo\n</preview>', 'interrupted', 'Fo'],
])("unwraps the answer of Oh My Pi's subagent that %s", async (outcome, body, status, output) => {
  const content = `<task-result id="A" agent="task" status="${outcome}" duration="1s">\n<meta lines="1" size="5B" />\n${body}\n</task-result>`;
  expect(await callOf('task', {}, { content, details: { results: [{ id: 'A' }] } }, OMP)).toMatchObject({
    status,
    output,
  });
});
