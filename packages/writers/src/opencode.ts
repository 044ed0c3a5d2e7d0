import { type CreateWriter, HIDDEN, type WriterContext } from '@turntail/testing/script';
import type Sqlite from 'better-sqlite3';
import { createDatabase, type Version } from './opencode-database.ts';
import { patchOf } from './patch.ts';

type Fields = Record<string, unknown>;

interface Options {
  version: Version;
  /** Makes one commit of all that a flush writes, which is far quicker for a large store. */
  batched?: boolean;
}

const TOKENS = { input: 100, output: 20, reasoning: 5, cache: { read: 50, write: 0 } };
const THOUGHT = { type: 'reasoning', text: HIDDEN };

const textParts = (text: string | undefined): Fields[] => (text ? [{ type: 'text', text }] : []);

/** Writes one session's rows, a commit for each, as OpenCode does. */
function startSession({ home, cwd, disk, uuid, now }: WriterContext, { version, batched }: Options) {
  const id = `ses_${uuid().replaceAll('-', '')}`;
  const table = version === 'v2' ? 'session_v2' : 'session';
  const statements = new Map<string, Sqlite.Statement>();
  let database: Sqlite.Database | undefined;
  const waiting: { sql: string; values: Fields }[] = [];
  let count = 0;

  function run(sql: string, values: Fields): void {
    database ??= createDatabase(home, version);
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    statement.run(values);
  }

  function commit(sql: string, fields: Fields = {}): void {
    const values = { session: id, cwd, time: now().getTime(), ...fields };
    waiting.push({ sql, values });
    if (batched && waiting.length > 1) return;
    disk.run(() => {
      const changes = waiting.splice(0, batched ? Infinity : 1);
      run('BEGIN', {});
      run(
        `INSERT INTO ${table} (id, directory, time_created, time_updated) VALUES (:session, :cwd, :time, :last)
         ON CONFLICT DO UPDATE SET time_updated = :last`,
        { ...values, last: changes.at(-1)?.values.time },
      );
      for (const change of changes) for (const statement of change.sql.split(';')) run(statement, change.values);
      run('INSERT INTO event_sequence VALUES (:session, 0) ON CONFLICT DO UPDATE SET seq = seq + 1', values);
      run('COMMIT', {});
    });
  }

  return {
    id,
    commit,
    nextId: (prefix: string) => `${prefix}_${(++count).toString(16).padStart(12, '0')}${id.slice(4, 18)}`,
    stageUndo: (messageID: string | undefined) =>
      commit(`UPDATE ${table} SET revert = :revert WHERE id = :session`, {
        revert: messageID ? JSON.stringify({ messageID, diff: HIDDEN }) : null,
      }),
    close: () => void database?.close(),
  };
}

function v1Writer(context: WriterContext, options: Options): ReturnType<CreateWriter> {
  const { id, commit, nextId, stageUndo, close } = startSession(context, options);
  const messages: string[] = [];
  const prompts: string[] = [];
  const calls = new Map<string, { part: string; input: Fields }>();

  function add(data: Fields, parts: Fields[]): string[] {
    const message = nextId('msg');
    messages.push(message);
    commit('INSERT INTO message VALUES (:message, :session, :time, :time, :data)', {
      message,
      data: JSON.stringify(data),
    });
    return parts.map((fields) => {
      const part = nextId('prt');
      commit('INSERT INTO part VALUES (:part, :message, :session, :time, :time, :data)', {
        part,
        message,
        data: JSON.stringify(fields),
      });
      return part;
    });
  }
  const respond = (fields: Fields, parts: Fields[]) =>
    add({ role: 'assistant', modelID: 'model-1', tokens: TOKENS, time: { completed: 1 }, ...fields }, parts);
  const tool = (callID: string, state: Fields) => ({ type: 'tool', tool: 'bash', callID, state });

  return {
    id,
    marksTurns: true,
    close,
    prompt(text) {
      add({ role: 'user', system: HIDDEN, summary: { diffs: [HIDDEN] } }, [
        { type: 'text', text },
        { type: 'text', text: HIDDEN, synthetic: true },
      ]);
      prompts.push(messages.at(-1) ?? '');
    },
    reply: (text) => void respond({ finish: 'stop' }, [{ type: 'step-start' }, THOUGHT, { type: 'text', text }]),
    call(made, text) {
      const running = made.map((call) => tool(call.id, { status: 'running', input: { command: call.command } }));
      const parts = respond({ finish: 'tool-calls' }, [...textParts(text), ...running]).slice(-made.length);
      for (const [index, call] of made.entries()) {
        calls.set(call.id, { part: parts[index] ?? '', input: { command: call.command } });
      }
    },
    result(callId, output, failed) {
      const { part, input } = calls.get(callId) ?? {};
      calls.delete(callId);
      const data = JSON.stringify(
        tool(callId, { status: 'completed', input, output, metadata: { exit: Number(failed) } }),
      );
      commit('UPDATE part SET data = :data, time_updated = :time WHERE id = :part', { part, data });
    },
    edit(callID, edit) {
      const { path, before, after } = edit;
      const input = { filePath: `${context.cwd}/${path}`, oldString: before, newString: after };
      // Older releases keep the whole file, and later ones the patch again.
      const [diff, rest] = [patchOf(edit), `\n${'unchanged\n'.repeat(4)}${HIDDEN}\n`];
      const filediff = messages.length % 2 ? { before: before + rest, after: after + rest } : { patch: diff };
      const state = { status: 'completed', input, output: 'Edit applied successfully.', metadata: { diff, filediff } };
      respond({ finish: 'tool-calls' }, [{ ...tool(callID, state), tool: 'edit' }]);
    },
    undo(turns) {
      const [first = ''] = prompts.splice(-turns);
      stageUndo(first);
      for (const message of messages.splice(messages.indexOf(first))) {
        commit('DELETE FROM message WHERE id = :message; DELETE FROM part WHERE message_id = :message', { message });
      }
      stageUndo(undefined);
    },
    compact() {
      add({ role: 'user' }, [{ type: 'compaction', auto: false }]);
      respond({ summary: true, finish: 'stop' }, [{ type: 'text', text: HIDDEN }]);
    },
  };
}

function v2Writer(context: WriterContext, options: Options): ReturnType<CreateWriter> {
  const { id, commit, nextId, stageUndo, close } = startSession(context, options);
  const prompts: { message: string; seq: number }[] = [];
  let seq = 0;
  let calling = { message: '', said: [] as Fields[], content: [] as { id: string; state: Fields }[] };

  function add(type: string, data: Fields): string {
    const message = nextId('msg');
    seq += 3;
    const values = { message, type, seq, data: JSON.stringify(data) };
    commit('INSERT INTO session_message VALUES (:message, :session, :type, :seq, :time, :time, :data)', values);
    return message;
  }
  const response = (finish: string, content: Fields[]) => ({
    model: { id: 'model-1' },
    tokens: TOKENS,
    time: { completed: 1 },
    finish,
    content: [THOUGHT, ...content],
  });

  return {
    id,
    marksTurns: true,
    close,
    prompt(text) {
      prompts.push({ message: add('user', { text }), seq });
      add('synthetic', { text: HIDDEN });
    },
    reply(text) {
      add('assistant', response('stop', [{ type: 'text', text }]));
      add('idle', { outcome: 'succeeded' });
    },
    call(made, text) {
      const content = made.map((call) => ({
        type: 'tool',
        id: call.id,
        name: 'shell',
        state: { status: 'running', input: { command: call.command } },
      }));
      const said = textParts(text);
      calling = { message: add('assistant', response('tool-calls', [...said, ...content])), said, content };
    },
    result(callId, text, failed) {
      const { message, said, content } = calling;
      const done = { status: 'completed', content: [{ type: 'text', text }], metadata: { exit: Number(failed) } };
      Object.assign(content.find((call) => call.id === callId)?.state ?? {}, done);
      const data = JSON.stringify(response('tool-calls', [...said, ...content]));
      commit('UPDATE session_message SET data = :data, time_updated = :time WHERE id = :message', { message, data });
    },
    edit(callId, edit) {
      const state = {
        status: 'completed',
        input: { path: edit.path, oldString: edit.before, newString: edit.after },
        content: [{ type: 'text', text: 'Edited (1 replacement)' }],
        metadata: { files: [{ file: edit.path, patch: patchOf(edit), status: 'modified' }] },
      };
      add('assistant', response('tool-calls', [{ type: 'tool', id: callId, name: 'edit', state }]));
    },
    undo(turns) {
      const [first] = prompts.splice(-turns);
      stageUndo(first?.message);
      commit(
        'DELETE FROM session_message WHERE session_id = :session AND seq >= :seq; UPDATE session_v2 SET revert = NULL WHERE id = :session',
        { seq: first?.seq },
      );
    },
    compact: () => void add('compaction', { status: 'completed', summary: HIDDEN }),
  };
}

/** Writes sessions as one version of OpenCode does. */
export const opencodeWriter =
  (version: Version, { batched }: Pick<Options, 'batched'> = {}): CreateWriter =>
  (context) =>
    (version === 'v2' ? v2Writer : v1Writer)(context, { version, batched });
