// Stores written line by line, for what a scripted conversation cannot say.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readAll, tempHome } from '@turntail/testing';
import { expect } from 'vitest';
import { copilot } from '../src/index.ts';

export const CWD = '/home/dev/shop';
export const ID = '963729b6-7990-4a5c-b84a-ca1a3b75d5f4';

export const fixture = (name) => tempHome(new URL(`../../../fixtures/copilot/${name}/home`, import.meta.url));
export const event = (type, data = {}, more = {}) => ({ type, data, ...more });
export const user = (content, more = {}) => event('user.message', { content, ...more });
export const requestEnd = event('assistant.turn_end');
export const reply = (content, more = {}) => [event('assistant.message', { content, ...more }), requestEnd];
export const call = (name, input = {}, more = {}) =>
  event('assistant.message', { content: '', toolRequests: [{ toolCallId: 'c', name, arguments: input, ...more }] });
export const result = (content, more = {}) =>
  event('tool.execution_complete', { toolCallId: 'c', success: true, result: { content, ...more } });
export const refusal = (code, message) =>
  event('tool.execution_complete', { toolCallId: 'c', success: false, error: { code, message } });
/** The same events, as a subagent's. */
export const by = (agentId, ...events) => events.flat().map((each) => ({ ...each, agentId }));

/** A store with one session, whose events follow each other by a second. */
export function storeOf(events, options = {}) {
  const home = tempHome();
  const folder = join(home, '.copilot', 'session-state', ID);
  const path = join(folder, 'events.jsonl');
  mkdirSync(folder, { recursive: true });
  let count = 0;
  function append(...more) {
    for (const each of more.flat(2)) {
      const timestamp = new Date(Date.UTC(2026, 0, 1, 0, 0, count));
      appendFileSync(path, `${JSON.stringify({ ...each, id: `e${count++}`, timestamp })}\n`);
    }
  }
  append(event('session.start', { sessionId: ID, context: { cwd: CWD, branch: 'main', headCommit: 'abc' } }), events);
  const reader = copilot({ home, ...options });
  async function entries(id = ID) {
    const whole = await readAll(reader, id);
    expect(await readAll(reader, id, { limit: 1 })).toEqual(whole);
    return whole;
  }
  const texts = async (id?) => (await entries(id)).map(({ text }) => text);
  return { home, folder, path, reader, append, entries, texts };
}
