import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';
import { hunkOf } from './patch.ts';
import { V1, V2, writable } from './t3-database.ts';

/** Writes a thread of Claude's as T3 Code 0.0.31 does, in which the rows of a call share no id. */
export const t3Writer: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const { put, run, close } = writable(join(home, '.t3', 'userdata', 'state.sqlite'), V1);
  const [thread_id, createdAt] = [uuid(), now().toISOString()];
  const commands = new Map<string, string>();
  const promptTimes: string[] = [];
  let turn_id = '';

  function commit(change: (time: string, turn: string) => void): string {
    const [time, turn] = [now().toISOString(), turn_id];
    disk.run(() => {
      run('BEGIN');
      change(time, turn);
      put('projection_projects', { project_id: cwd, workspace_root: cwd });
      const times = { created_at: createdAt, updated_at: time };
      put('projection_threads', { thread_id, project_id: cwd, title: 'A thread', latest_turn_id: turn, ...times });
      put('orchestration_events', { aggregate_kind: 'thread', stream_id: thread_id, payload_json: HIDDEN });
      run('COMMIT');
    });
    return time;
  }

  function message(role: string, text: string, state: string): string {
    const message_id = uuid();
    return commit((time, turn) => {
      const row = { message_id, thread_id, role, text, created_at: time, updated_at: time };
      put('projection_thread_messages', { ...row, turn_id: role === 'user' ? null : turn });
      put('projection_turns', { thread_id, turn_id: turn, state });
    });
  }

  function activity(kind: string, payload_json: object): void {
    const row = { activity_id: uuid(), thread_id, kind, payload_json };
    commit((time, turn) => put('projection_thread_activities', { ...row, turn_id: turn, created_at: time }));
  }

  const tool = (command = '', result?: object) => ({
    itemType: 'command_execution',
    detail: `Bash: ${command}`.slice(0, 180),
    data: { toolName: 'Bash', input: { command }, result },
  });

  return {
    id: thread_id,
    marksTurns: true,
    prompt(text) {
      turn_id = uuid();
      promptTimes.push(message('user', `${text}\n\n<terminal_context>\n${HIDDEN}\n</terminal_context>`, 'running'));
      message('reasoning', HIDDEN, 'running');
    },
    reply: (text) => void message('assistant', text, 'completed'),
    call(calls, text) {
      if (text) message('assistant', text, 'running');
      for (const { id, command } of calls) {
        commands.set(id, command);
        activity('tool.started', { itemType: 'command_execution', detail: 'Bash: {}' });
        activity('tool.updated', tool(command));
      }
    },
    result(id, content, is_error) {
      const payload = tool(commands.get(id), { tool_use_id: id, content, is_error });
      commands.delete(id);
      activity('tool.updated', payload);
      activity('tool.completed', payload);
    },
    edit(id, { path, before, after }) {
      const input = { file_path: `${cwd}/${path}`, old_string: before, new_string: after };
      const result = { tool_use_id: id, content: 'Updated.', is_error: false };
      activity('tool.started', { itemType: 'file_change', detail: 'Edit: {}' });
      activity('tool.completed', { itemType: 'file_change', data: { toolName: 'Edit', input, result } });
    },
    undo(turns) {
      const [since] = promptTimes.splice(-turns);
      commit(() => {
        for (const table of ['projection_thread_messages', 'projection_thread_activities']) {
          run(`DELETE FROM ${table} WHERE thread_id = ? AND created_at >= ?`, thread_id, since);
          // T3 Code inserts the rows that it keeps again.
          const next = `(SELECT max(rowid) FROM ${table}) + row_number() OVER (ORDER BY rowid)`;
          const kept = `SELECT rowid AS was, ${next} AS becomes FROM ${table} WHERE thread_id = ?`;
          run(`UPDATE ${table} SET rowid = becomes FROM (${kept}) WHERE ${table}.rowid = was`, thread_id);
        }
      });
    },
    compact: () => activity('context-compaction', { state: 'compacted', detail: HIDDEN }),
    close,
  };
};

/** Writes a thread in the tables of `statev2.sqlite`. */
export const t3V2Writer: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const { put, run, close } = writable(join(home, '.t3', 'userdata', 'statev2.sqlite'), V2);
  const [thread_id, createdAt] = [uuid(), now().toISOString()];
  const runs: string[] = [];
  const running = new Map<string, { ordinal: number; input: string }>();
  let [count, runCount] = [0, 0];

  /** Each event moves its thread's time. */
  const event = (time: string, write: () => void) =>
    disk.run(() => {
      write();
      run('UPDATE orchestration_v2_projection_threads SET updated_at = ? WHERE thread_id = ?', time, thread_id);
    });
  const setRun = (status: string, id = runs.at(-1)) =>
    event(now().toISOString(), () =>
      run('UPDATE orchestration_v2_projection_runs SET status = ? WHERE run_id = ?', status, id),
    );

  function item(type: string, payload: object, { id = uuid(), ordinal = ++count, status = 'completed' } = {}): void {
    const updated_at = now().toISOString();
    const row = { turn_item_id: id, thread_id, run_id: runs.at(-1), ordinal, type, status, updated_at };
    event(updated_at, () => put('orchestration_v2_projection_turn_items', { ...row, payload_json: payload }));
  }

  return {
    id: thread_id,
    marksTurns: true,
    prompt(text) {
      if (runs.length) setRun('completed');
      const [run_id, updated_at] = [uuid(), now().toISOString()];
      const ordinal = ++runCount;
      runs.push(run_id);
      const thread = { thread_id, project_id: cwd, title: 'A thread', created_at: createdAt, updated_at };
      disk.run(() => {
        put('projection_projects', { project_id: cwd, workspace_root: cwd });
        put('orchestration_v2_projection_threads', { ...thread, payload_json: {} });
        put('orchestration_v2_projection_runs', { run_id, thread_id, ordinal, status: 'running' });
      });
      item('user_message', { text, createdBy: 'user', inputIntent: 'turn_start' });
      item('user_message', { text: HIDDEN, createdBy: 'system' });
      item('reasoning', { text: HIDDEN });
    },
    reply(text) {
      item('assistant_message', { text });
      setRun('completed');
    },
    call(calls, text) {
      if (text) item('assistant_message', { text });
      for (const { id, command: input } of calls) {
        item('command_execution', { input }, { id, status: 'running' });
        running.set(id, { ordinal: count, input });
      }
    },
    result(id, output, failed) {
      const { ordinal, input } = running.get(id) ?? {};
      item('command_execution', { input, output, exitCode: Number(failed) }, { id, ordinal });
    },
    edit: (id, edit) => item('file_change', { fileName: edit.path, diffStr: hunkOf(edit) }, { id }),
    undo(turns) {
      for (const id of runs.splice(-turns).reverse()) setRun('rolled_back', id);
    },
    compact: () => item('compaction', { summary: HIDDEN }),
    close,
  };
};
