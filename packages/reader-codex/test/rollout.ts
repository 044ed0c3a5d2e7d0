// Builds small rollouts, record by record.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readAll, tempHome } from '@turntail/testing';
import { expect } from 'vitest';
import { codex } from '../src/index.ts';

export const ID = '019fa7f3-ca80-7ea1-9657-d4ae3f9da834';
export const OTHER = '019fa7f4-2840-74dc-91a2-664921a47383';

export const lines = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const header = (more = {}) => ({ type: 'session_meta', payload: { id: ID, cwd: '/srv/app', ...more } });
export const event = (type: string, fields = {}) => ({ type: 'event_msg', payload: { type, ...fields } });
export const item = (type: string, fields = {}) => ({ type: 'response_item', payload: { type, ...fields } });
export const completed = (type: string, fields = {}) => event('item_completed', { item: { type, ...fields } });
export const said = (message: string) => event('user_message', { message });
export const answered = (message: string, phase?: string) => event('agent_message', { message, phase });
export const started = event('task_started', { turn_id: 't' });
export const ended = event('task_complete', { turn_id: 't' });
export const ran = (id: string, status: string, more = {}) =>
  completed('CommandExecution', { id, command: ['bash', '-lc', 'make'], status, ...more });
export const called = (name: string, input = {}, more = {}) =>
  item('function_call', { call_id: 'c', name, arguments: JSON.stringify(input), ...more });
export const returned = (output: unknown, call_id = 'c') => item('function_call_output', { call_id, output });

export function put(path: string, data: string | Buffer): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, data);
  return path;
}

export function rollout(...records: object[]) {
  const home = tempHome();
  const path = put(join(home, `.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${ID}.jsonl`), lines(...records));
  return { home, path, reader: codex({ home }) };
}

/** The entries of a healthy rollout with these records, which must be the same at any page size. */
export async function entriesOf(...records: object[]) {
  const { reader } = rollout(header(), ...records);
  const { entries, diagnostics } = await reader.page(ID);
  expect(diagnostics).toEqual([]);
  expect(await readAll(reader, ID, { limit: 1 })).toEqual(entries);
  return entries;
}

/** The calls of those entries. */
export const callsOf = async (...records: object[]) =>
  (await entriesOf(...records)).flatMap((entry) => (entry.role === 'assistant' ? entry.tools : []));
