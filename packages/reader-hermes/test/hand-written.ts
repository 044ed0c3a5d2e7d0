import { join } from 'node:path';
import type { Entry, ReaderOptions } from '@turntail/core';
import { readAll, tempHome } from '@turntail/testing';
import type { Layout } from '@turntail/writers/hermes-schema';
import { type Fields, openState } from '@turntail/writers/hermes-store';
import { onTestFinished } from 'vitest';
import { hermes } from '../src/index.ts';

export const user = (content: string, more?: Fields): Fields => ({ role: 'user', content, ...more });
export const says = (content: string, more?: Fields): Fields => ({
  role: 'assistant',
  content,
  finish_reason: 'stop',
  ...more,
});
export const result = (id: string, content: string): Fields => ({ role: 'tool', tool_call_id: id, content });
export const calls = (id: string, name: string, input: object = {}): Fields =>
  says('', { tool_calls: JSON.stringify([{ id, function: { name, arguments: JSON.stringify(input) } }]) });

/** Each entry's text, or a notice's kind. */
export const gist = (entries: readonly Entry[]): string[] =>
  entries.map((entry) => (entry.role === 'notice' ? entry.kind : entry.text));

/** A store with a session `s` of these rows, ten seconds apart. */
export function storeOf(rows: Fields[], layout: Layout = '0.20', options?: ReaderOptions) {
  const home = tempHome();
  const state = openState(join(home, '.hermes'), layout);
  const reader = hermes({ home, ...options });
  onTestFinished(() => {
    reader.close();
    state.db.close();
  });
  let time = 1000;
  const add = state.db.transaction((more: Fields[]) => {
    for (const row of more) {
      time += 10;
      state.message({ session_id: 's', timestamp: time, ...row });
    }
  });
  state.session({ id: 's', cwd: '/shop' });
  add(rows);
  return { ...state, home, reader, add: (more: Fields[]) => add(more), read: () => readAll(reader, 's', { limit: 2 }) };
}
