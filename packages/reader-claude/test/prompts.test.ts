import { turns } from '@turntail/core';
import { describe, expect, test } from 'vitest';
import { forkAt } from '../src/native/index.ts';
import { assistant, call, ID, link, result, store, user } from './store.ts';

const REFUSED =
  "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the new_string was NOT written to the file).";
const SAID = `${REFUSED} To tell you how to proceed, the user said:\n`;
const command = (name, args = '') => `<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`;

describe('text in the name of the person', () => {
  test.each([
    '<teammate-message teammate_id="a">One</teammate-message>\n\n<teammate-message teammate_id="b">Two</teammate-message>',
    'Another Claude session sent a message:\n<cross-session-message from="a">Hi</cross-session-message>\nAct on it.',
    '<task-notification>\n<task-id>a</task-id>\n</task-notification>\nRead the output file to retrieve the result: /a',
    '<session-start-hook>Hi</session-start-hook>',
    '<bash-stdout>a</bash-stdout>b</bash-stdout><bash-stderr></bash-stderr>',
    'Operation stopped by hook: the till is open',
    'Stop hook feedback:\n- run the tests',
    'Unknown skill: stocktake',
    'Unknown command: /stok. Did you mean /stock?',
    'Commands are in the form `/command [args]`',
  ])('hides %j, unless the record says that it was typed', async (text) => {
    const { reader, texts } = store([user('x', null, text), user('p', 'x', 'Typed')]);
    expect([await texts(), (await reader.session(ID)).title]).toEqual([['Typed'], 'Typed']);
    if (text.includes('-hook>')) return;
    expect(await store([user('x', null, text, { promptSource: 'typed' })]).texts()).toEqual([text]);
  });

  test('hides an event that an app sends as a person', async () => {
    const fields = { origin: { kind: 'human' }, promptSource: 'sdk' };
    const event = user('x', 'p', '<ci-monitor-event>Lint failed</ci-monitor-event>', fields);
    expect(await store([user('p', null), event]).texts()).toEqual(['p']);
  });

  test.each([
    '<teammate-message> shows up in my log',
    '<task-notification>done</task-notification> What does this mean?',
    'Unknown skill: stocktake is what it says. Why?',
    'Operation stopped by hook, again. Why?',
    '[Request interrupted by user] keeps appearing',
  ])('keeps %j, which only mentions a marker', async (text) => {
    expect(await store([user('p', null, text)]).texts()).toEqual([text]);
  });

  test('keeps a plan and the feedback on it, without the directions between them', async () => {
    const plan = 'Implement the following plan:\n\n# Round';
    const directions =
      '\n\n\nIf you need specific details from before exiting plan mode (like code), read the full transcript at: /a.jsonl' +
      '\n\nIf this plan can be broken down into multiple independent tasks, consider a team.';
    const feedback = '\n\nUser feedback on this plan: be quick';
    expect(await store([user('p', null, plan + directions + feedback)]).texts()).toEqual([plan + feedback]);
  });

  test('gives a note to memory as it was typed', async () => {
    const note = user('p', null, '<user-memory-input>use tabs</user-memory-input>');
    expect((await store([note]).reader.page(ID)).entries).toMatchObject([{ kind: 'command', text: '#use tabs' }]);
  });
});

describe('words that go with a decision on a call', () => {
  const decided = (content) => [user('p', null), call('c', 'p'), result('r', 'c', { content, is_error: true })];

  test.each([
    `${SAID}Use yarn.`,
    `${SAID}Use yarn.\n\nNote: The user's next message may contain a correction or preference. INJECTED`,
    `${REFUSED} The user provided the following reason for the rejection:  Use yarn.`,
    'Permission for this tool use was denied. The tool use was rejected. The user said:\nUse yarn.',
  ])('are a prompt in %j', async (content) => {
    const { entries } = await store(decided(content)).reader.page(ID);
    expect(entries).toMatchObject([
      {},
      { tools: [{ status: 'denied' }] },
      { id: 'r', role: 'user', text: 'Use yarn.' },
    ]);
    expect(entries[1].tools[0].output).toMatch(/^[^.]+\.$/);
  });

  test('are no prompt when the agent wrote them, or a tool printed them', async () => {
    expect(await store(decided(`${SAID}The user wants to clarify these questions.\n Ask.`)).texts()).toEqual(['p', '']);
    expect(await store([call('c', null), result('r', 'c', { content: `${SAID}Hi` })]).texts()).toEqual(['']);
  });

  test.each([
    ['Then commit.', ['', 'Then commit.']],
    ['Tool loaded.', ['']],
    ['<system-reminder>INJECTED</system-reminder>', ['']],
  ])('beside an approved call, %j reads as %j', async (text, expected) => {
    const blocks = [...result('r', 'c').message.content, { type: 'text', text }];
    expect(await store([call('c', null), user('r', 'c', blocks, { version: '2.1.112' })]).texts()).toEqual(expected);
  });

  test('show once when their record is written again', async () => {
    const records = decided(`${SAID}No.`);
    expect(await store([...records, assistant('a', 'r'), records[2], user('q', 'a')]).texts()).toEqual([
      'p',
      '',
      'No.',
      'a',
      'q',
    ]);
  });

  test('are kept when a parallel result passes them by', async () => {
    const refusal = result('r1', 'c1', { content: `${SAID}No.`, is_error: true });
    const records = [call('c1', null), call('c2', 'c1'), refusal, result('r2', 'c2'), assistant('a', 'r2')];
    expect(await store(records).texts()).toEqual(['', '', 'No.', 'a']);
  });
});

describe('a local command', () => {
  const run = (text) => [user('c', null, text), user('o', 'c', '<local-command-stdout>Set</local-command-stdout>')];
  const firstOf = async (records) => (await store(records).reader.page(ID)).entries[0];

  test('that the model answers is a prompt, the title and a place to fork', async () => {
    const { reader } = store([...run(command('plan', 'a sale')), assistant('a', 'o'), user('p', 'a')]);
    expect((await turns(reader, ID)).turns).toMatchObject([{ id: 'c', replies: ['a'] }, { id: 'p' }]);
    expect((await reader.session(ID)).title).toBe('/plan a sale');
    expect(Buffer.from((await forkAt(reader, ID, 'c')).files[0].bytes).toString()).not.toContain('"uuid":"p"');
  });

  test('is a notice when something else wakes the model', async () => {
    const event = user('e', 'o', '<task-notification>done</task-notification>');
    expect(await firstOf([...run(command('model')), event, assistant('a', 'e')])).toMatchObject({ role: 'notice' });
  });

  test('that sets a goal is a prompt at once', async () => {
    expect(await firstOf(run(command('goal', 'pass')))).toMatchObject({ role: 'user', text: '/goal pass' });
    expect(await firstOf(run(command('goal', 'clear')))).toMatchObject({ role: 'notice' });
  });
});

describe('a new root in the same file', () => {
  const before = [user('p1', null), assistant('a1', 'p1')];

  test.each([
    ['a hook', link('x', null, { type: 'progress', data: { hookName: 'SessionStart:clear' } })],
    ["a hook's attachment", link('x', null, { attachment: { hookName: 'SessionStart:clear' } })],
    ['the command', user('x', null, command('clear'))],
    ['an accepted plan', user('x', null, 'Implement the following plan:\n\n# Round')],
  ])('keeps the earlier turns when %s shows a clear', async (_kind, root) => {
    const texts = await store([...before, root, user('p2', 'x')]).texts();
    expect([...texts.slice(0, 2), texts.at(-1)]).toEqual(['p1', 'a1', 'p2']);
  });

  test('undoes them otherwise', async () => {
    expect(await store([...before, user('p2', null)]).texts()).toEqual(['p2']);
  });

  test('is no clear when it is a second copy', async () => {
    const records = [user('x', null, command('clear')), user('p', 'x')];
    expect(await store([...records, ...records]).texts()).toEqual(['/clear', 'p']);
  });
});
