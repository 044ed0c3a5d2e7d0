import { join } from 'node:path';
import { readAll, tempHome } from '@turntail/testing';
import { V1, V2, writable } from '@turntail/writers/t3-database';
import { onTestFinished } from 'vitest';
import { t3 } from '../src/index.ts';

export const timeOf = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();

/** A thread `t` with one running turn. Each row comes a second after the last, unless it says when. */
export function thread(options = {}) {
  const home = tempHome();
  const { put, run, close } = writable(join(home, 'userdata', 'state.sqlite'), V1);
  const reader = t3({ home: tempHome(), env: { T3CODE_HOME: home }, ...options });
  onTestFinished(() => [reader, { close }].forEach((each) => void each.close()));
  let count = 0;
  const commit = (table, row) => {
    put(table, { thread_id: 't', turn_id: 'turn', ...row });
    put('orchestration_events', { aggregate_kind: 'thread', stream_id: 't' });
  };
  const end = (state) => commit('projection_turns', { state });
  put('projection_threads', { thread_id: 't', updated_at: timeOf(0) });
  end('running');
  const entries = () => readAll(reader, 't', { limit: 1 });
  return {
    ...{ home, reader, run, commit, end, entries },
    calls: async () => (await entries()).flatMap((entry) => entry.tools ?? []),
    say: (role, text, { at = ++count, id = `m${++count}`, ...more } = {}) =>
      commit('projection_thread_messages', { message_id: id, role, text, created_at: timeOf(at), ...more }),
    act: (kind, payload_json, at = ++count) =>
      commit('projection_thread_activities', {
        activity_id: `a${++count}`,
        kind,
        payload_json,
        created_at: timeOf(at),
      }),
  };
}

/** A `statev2.sqlite` with a thread `a`. */
export function store(options = {}) {
  const root = tempHome();
  const { put, close } = writable(join(root, 'statev2.sqlite'), V2);
  const reader = t3({ roots: [root], ...options });
  onTestFinished(() => [reader, { close }].forEach((each) => void each.close()));
  const counts = new Map();
  const thread = (thread_id, payload_json = {}, more = {}) =>
    put('orchestration_v2_projection_threads', { thread_id, created_at: '2026-02', payload_json, ...more });
  // A run is named by its thread and its ordinal, such as `a1`.
  const run = (run_id, status = 'completed', completed_at = '2026-01') =>
    put('orchestration_v2_projection_runs', { run_id, thread_id: run_id[0], ordinal: run_id[1], status, completed_at });
  function item(run_id, type, payload_json, status = 'completed') {
    const [thread_id] = run_id;
    const ordinal = counts.set(thread_id, (counts.get(thread_id) ?? 0) + 1).get(thread_id);
    const row = { turn_item_id: `${thread_id}-${ordinal}`, thread_id, run_id, ordinal, type, status, payload_json };
    put('orchestration_v2_projection_turn_items', row);
  }
  function prompt(id, status?, inputIntent = 'turn_start') {
    run(id, status);
    item(id, 'user_message', { text: id, createdBy: 'user', inputIntent });
  }
  const entries = (id = 'a') => readAll(reader, id, { limit: 1 });
  thread('a');
  return {
    reader,
    put,
    thread,
    run,
    item,
    prompt,
    entries,
    texts: async (id?) => (await entries(id)).map(({ text }) => text),
  };
}
