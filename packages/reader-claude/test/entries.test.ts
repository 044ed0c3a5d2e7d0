import { activityOf } from '@turntail/core';
import { readAll, tempHome } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { claude } from '../src/index.ts';
import { assistant, call, ID, link, result, store, user } from './store.ts';

async function recorded(name, options = {}) {
  const reader = claude({
    home: tempHome(new URL(`../../../fixtures/claude/${name}/home`, import.meta.url)),
    ...options,
  });
  const { sessions } = await reader.sessions();
  const entries = [];
  for (const { id } of sessions) entries.push(...(await readAll(reader, id)));
  return { reader, sessions, entries, tools: entries.flatMap((entry) => entry.tools ?? []) };
}

describe('prompts', () => {
  test.each([
    '<system-reminder>INJECTED</system-reminder>',
    '<local-command-stdout>INJECTED</local-command-stdout>',
    '<local-command-caveat>INJECTED</local-command-caveat>',
    '<bash-stdout>INJECTED</bash-stdout><bash-stderr></bash-stderr>',
    '<task-notification>INJECTED</task-notification>',
    '<ide_selection>INJECTED</ide_selection>',
    'This session is being continued from a previous conversation that ran out of context. INJECTED',
  ])('takes %s for neither a prompt nor a title', async (text) => {
    const { reader, texts } = store([user('x', null, text), user('p', 'x', 'Typed')]);
    expect(await texts()).toEqual(['Typed']);
    expect((await reader.session(ID)).title).toBe('Typed');
  });

  test('strips context from the ends of a prompt, and keeps a tag that is talked about', async () => {
    const typed = 'Why is <system-reminder>this</system-reminder> here?';
    const stored = `<ide_opened_file>a.js</ide_opened_file>\n${typed}\n<system-reminder>INJECTED</system-reminder>`;
    expect(await store([user('p', null, stored)]).texts()).toEqual([typed]);
  });

  test('believes a record that says a person typed it', async () => {
    const text = '<task-notification> is what I see';
    expect(await store([user('p', null, text, { origin: { kind: 'human' } })]).texts()).toEqual([text]);
  });

  test('hides a queued notification', async () => {
    const attachment = { type: 'queued_command', prompt: 'INJECTED', commandMode: 'task-notification' };
    expect(await store([user('p', null), link('q', 'p', { attachment })]).texts()).toEqual(['p']);
  });

  test('gives local commands as notices, as typed', async () => {
    const notices = (await recorded('slash')).entries.filter(({ role }) => role === 'notice');
    expect(notices.map(({ kind, text }) => `${kind} ${text}`).sort()).toEqual(['command /clear', 'command /context']);
  });

  test('marks an image that it leaves out', async () => {
    const { entries, tools } = await recorded('image');
    expect([entries[0].omitted, tools[0].omitted]).toEqual([['image'], ['image']]);
  });
});

describe('calls', () => {
  test('tells denied from interrupted', async () => {
    const statuses = async (name) => (await recorded(name)).tools.map(({ status }) => status);
    expect(await statuses('denied')).toEqual(['denied', 'denied']);
    // The first was stopped with Esc. The process was killed during the second, which leaves no trace.
    expect(await statuses('interrupt')).toEqual(['interrupted', 'pending']);
  });

  test('calls a call pending until something follows it', async () => {
    const records = [user('p', null), call('c', 'p')];
    const status = async (lines) => (await store(lines).reader.page(ID)).entries[1].tools[0].status;
    expect([await status(records), await status([...records, user('q', 'c')])]).toEqual(['pending', 'interrupted']);
  });

  test('gives a question with its options and answer, and waits until there is one', async () => {
    expect((await recorded('question')).tools[0]).toMatchObject({
      kind: 'question',
      questions: [{ question: 'Which provider should we use?', options: ['Stripe', 'Adyen'], answer: 'Adyen' }],
    });
    const asked = call('c', 'p', 'AskUserQuestion', { questions: [{ question: 'Which?' }] });
    expect(activityOf((await store([user('p', null), asked]).reader.page(ID)).entries)).toBe('waiting');
  });

  test('gives the whole plan of a todo list', async () => {
    const todos = [
      { content: 'One', status: 'completed' },
      { content: 'Two', status: 'in_progress' },
    ];
    const { entries } = await store([call('c', null, 'TodoWrite', { todos }), result('r', 'c')]).reader.page(ID);
    expect(entries[0].tools[0].plan).toEqual([
      { text: 'One', status: 'done' },
      { text: 'Two', status: 'active' },
    ]);
  });

  test.each(['subagent', 'subagent-background'])(
    'leads to the subagent in %s, which is listed only on request',
    async (name) => {
      const { reader, sessions, tools } = await recorded(name);
      const { subagent, output = '' } = tools.find(({ kind }) => kind === 'agent');
      expect(output).not.toContain('agentId');
      expect((await reader.page(subagent)).entries[0]).toMatchObject({
        role: 'user',
        text: expect.stringContaining('SUBTASK'),
      });
      expect((await reader.sessions({ subagents: true })).sessions).toContainEqual(
        expect.objectContaining({ id: subagent, parent: sessions[0].id }),
      );
    },
  );

  test('drops the reminders that ride on a result', async () => {
    const content = 'line\n\n<system-reminder>\nINJECTED\n</system-reminder>\n';
    expect(
      (await store([call('c', null), result('r', 'c', { content })]).reader.page(ID)).entries[0].tools[0].output,
    ).toBe('line');
  });
});

describe('responses', () => {
  test('exports reasoning only on request, and never its signature', async () => {
    const records = [
      assistant('a', null, { type: 'thinking', thinking: 'Hmm', signature: 'SECRET' }, { id: 'm' }),
      assistant('b', 'a', undefined, { id: 'm' }),
    ];
    expect((await store(records).reader.page(ID)).entries).toEqual([expect.not.objectContaining({ reasoning: 'Hmm' })]);
    const page = await store(records, { reasoning: true }).reader.page(ID);
    expect(page.entries).toMatchObject([{ id: 'a', text: 'b', reasoning: 'Hmm' }]);
    expect(JSON.stringify(page)).not.toContain('SECRET');
  });

  test('keeps the first blocks of a response that has too many', async () => {
    const records = [1, 2, 3].map((n) => assistant(`b${n}`, n > 1 ? `b${n - 1}` : null, undefined, { id: 'm' }));
    const { entries } = await store(records, { bounds: { blocksPerEntry: 2 } }).reader.page(ID);
    expect(entries).toMatchObject([{ text: 'b1\n\nb2', omitted: ['blocks'] }]);
  });

  test("words a provider's error itself", async () => {
    const failures = (await recorded('provider-error')).entries.filter(({ kind }) => kind === 'error');
    expect(new Set(failures.map(({ text }) => text))).toEqual(new Set(['The model request failed']));
  });
});
