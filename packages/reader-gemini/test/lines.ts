// Stores written line by line, for what a scripted conversation cannot say.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readAll, tempHome } from '@turntail/testing';
import { expect } from 'vitest';
import { gemini } from '../src/index.ts';

export const CWD = '/home/dev/shop';
export const ID = '5982c14b-0000-4000-8000-000000000000';
export const TIME = '2026-01-01T00:00:00.000Z';

export const header = (more = {}) => ({ sessionId: ID, projectHash: 'h', startTime: TIME, kind: 'main', ...more });
export const stamp = { $set: { lastUpdated: TIME } };
export const resumed = { $set: { sessionId: ID } };
export const message = (id, type, content, more = {}) => ({ id, timestamp: TIME, type, content, ...more });
export const parts = (...texts) => texts.map((text) => (typeof text === 'string' ? { text } : text));
export const user = (id, ...texts) => [message(id, 'user', parts(...(texts.length > 0 ? texts : [id]))), stamp];
export const reply = (id, more = {}) => [message(id, 'gemini', id, more), stamp];
export const turn = (id, text = id) => [user(id, text), reply(`${id}!`)];
export const call = (name, args, output, more = {}) => ({
  id: 'c',
  name,
  args,
  status: output === undefined ? 'scheduled' : 'success',
  result: output === undefined ? undefined : [{ functionResponse: { id: more.id ?? 'c', response: { output } } }],
  ...more,
});
/** A response's first line, and the one that has its calls. */
export const calling = (id, ...toolCalls) => [reply(id), message(id, 'gemini', id, { toolCalls })];

/** A compaction that removes some messages, and copies the prompts given as `[id, text]`. */
export const compaction = (name, removeIds, ...copies) => [
  resumed,
  message(`${name}-summary`, 'user', parts('SUMMARY')),
  message(name, 'gemini', parts('Got it. Thanks for the additional context!')),
  copies.map(([id, text]) => [message(id, 'user', parts(text)), message(`${id}!`, 'gemini', parts('COPY'))]),
  { $patch: { removeIds } },
  stamp,
];

export function append(path, lines) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(
    path,
    lines
      .flat(Infinity)
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(''),
  );
}

/** A store with one session, whose log has these lines after its header. */
export function storeOf(lines, options = {}) {
  const home = tempHome();
  const project = join(home, '.gemini', 'tmp', 'shop');
  const path = join(project, 'chats', 'session-2026-01-01T00-00-5982c14b.jsonl');
  append(path, [header(), lines]);
  writeFileSync(join(project, '.project_root'), CWD);
  const reader = gemini({ home, ...options });
  async function entries() {
    const whole = await readAll(reader, ID);
    expect(await readAll(reader, ID, { limit: 1 })).toEqual(whole);
    return whole;
  }
  const texts = async () => (await entries()).map(({ text }) => text);
  const calls = async () => (await entries()).flatMap(({ tools = [] }) => tools);
  return { home, project, path, reader, entries, texts, calls };
}
