// Stores written line by line, for what a scripted conversation cannot say.
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readAll, tempHome } from '@turntail/testing';
import { expect } from 'vitest';
import { qwen } from '../src/index.ts';

export const CWD = '/home/dev/shop';
export const ID = 'c91149b5-715e-46c3-ad69-79f96d48db6a';

export const fixture = (name) => tempHome(new URL(`../../../fixtures/qwen/${name}/home`, import.meta.url));
const message = (parts) => ({
  parts: [parts].flat().map((part) => (typeof part === 'string' ? { text: part } : part)),
});
export const user = (parts, more = {}) => ({ type: 'user', message: message(parts), ...more });
export const reply = (parts) => ({ type: 'assistant', message: message(parts) });
export const call = (name, args = {}, id = 'c') => reply({ functionCall: { id, name, args } });
export const result = (output, toolCallResult = {}, id = 'c') => ({
  type: 'tool_result',
  message: message({ functionResponse: { id, response: { output } } }),
  toolCallResult: { callId: id, status: 'success', ...toolCallResult },
});
export const system = (subtype, systemPayload = {}) => ({ type: 'system', subtype, systemPayload });
export const command = (rawCommand, more = {}) => system('slash_command', { phase: 'invocation', rawCommand, ...more });

/** A store with one session. Each record follows the one before by a second, and is its child, unless it says otherwise. */
export function storeOf(records, options = {}) {
  const home = tempHome();
  const path = join(home, '.qwen', 'projects', '-home-dev-shop', 'chats', `${ID}.jsonl`);
  mkdirSync(dirname(path), { recursive: true });
  let count = 0;
  function append(...more) {
    for (const record of more) {
      const link = { uuid: `u${count}`, parentUuid: count > 0 ? `u${count - 1}` : null };
      const timestamp = new Date(Date.UTC(2026, 0, 1, 0, 0, count++));
      appendFileSync(path, `${JSON.stringify({ ...link, sessionId: ID, timestamp, cwd: CWD, ...record })}\n`);
    }
  }
  append(...records);
  const reader = qwen({ home, ...options });
  async function entries() {
    const whole = await readAll(reader, ID);
    expect(await readAll(reader, ID, { limit: 1 })).toEqual(whole);
    return whole;
  }
  const texts = async () => (await entries()).map(({ role, text }) => `${role[0]} ${text}`);
  return { home, path, reader, append, entries, texts };
}
