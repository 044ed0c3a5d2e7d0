import { describe, expect, test } from 'vitest';
import { injectedText, question, toolCall, withoutReminders } from '../src/provider.ts';

describe('toolCall', () => {
  test.for([
    ['lookup', { limit: 5, query: 'red shoes' }, 'red shoes'],
    ['lookup', { queries: ['red', 'shoes'] }, 'red shoes'],
    ['deploy', { mode: 'fast', id: '7f3a9c21', reason: 'Ship the cart fix' }, 'Ship the cart fix'],
    ['deploy', { args: { target: 'staging' } }, 'staging'],
    ['login', { password: 'correct horse battery', user: 'dev' }, 'dev'],
    ['TaskGet', { taskId: '3' }, 'TaskGet 3'],
    ['mcp__tracker__get_issue', { number: 12 }, 'get_issue 12'],
    ['ping', {}, 'ping'],
    ['constructor', null, 'constructor'],
  ])('titles %s with %j', ([name, input, title]) => {
    expect(toolCall({ TaskGet: ['plan', 'taskId'] }, 'id', name, input).title).toBe(title);
  });

  test('names an MCP server, and marks a plan for approval', () => {
    expect(toolCall({}, 'id', 'mcp__my_tracker__get_issue', {}).server).toBe('my_tracker');
    expect(toolCall({ Offer: ['proposal'] }, 'id', 'Offer', {})).toMatchObject({ kind: 'plan', proposal: true });
  });
});

test('a question takes options and answers in any of their shapes', () => {
  expect(question('Which?', ['a', { label: 'b' }], ['a', 'b'])).toMatchObject({ options: ['a', 'b'], answer: 'a, b' });
  expect(question('Which?', undefined, []).answer).toBeUndefined();
});

describe('injectedText', () => {
  const { remove, isAll } = injectedText([
    { what: 'context', releases: 'all', element: 'context' },
    { what: 'a summary', releases: 'all', opening: 'Summary of the conversation so far:' },
    { what: 'a stamp', releases: 'all', pattern: /^\[sent \d+\]\n/ },
  ]);

  test.for([
    ['<context>a</context>\n<context kind="b">c</context>\nFix it', 'Fix it'],
    ['Fix it\r\n<context>\r\na\r\n</context>\r\n', 'Fix it'],
    ['[sent 5]\n<context>a</context>Fix it', 'Fix it'],
    ['<context>a</context>\nSummary of the conversation so far: b', ''],
  ])('removes what is injected from %j', ([text, typed]) => {
    expect([remove(text), isAll(text)]).toEqual([typed, typed === '']);
  });

  test.for([
    'Why is <context>a</context> in my prompt?',
    'Remove the <context>a</context>',
    '<context> is a tag that I do not know',
    '<contextual>a</contextual>',
    'Write a Summary of the conversation so far: please',
    '  indented\n',
  ])('keeps %j, which only mentions a marker', (text) => {
    expect(remove(text)).toBe(text);
  });

  test('drops reminders from the ends of an output', () => {
    expect(withoutReminders('1 line\n\n<system-reminder>\na\n</system-reminder>\n')).toBe('1 line');
  });
});
