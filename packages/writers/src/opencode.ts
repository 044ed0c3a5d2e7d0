import { type CreateWriter, HIDDEN, type WriterContext } from '@turntail/testing/script';
import type Sqlite from 'better-sqlite3';
import { type Agent, createDatabase, type Version } from './opencode-database.ts';
import { looseRecords, type Records } from './opencode-files.ts';
import { patchOf } from './patch.ts';

type Fields = Record<string, unknown>;

interface Options {
  version: Version;
  agent?: Agent;
  /** Makes one commit of all that a flush writes, which is far quicker for a large store. */
  batched?: boolean;
}

const TOKENS = { input: 100, output: 20, reasoning: 5, cache: { read: 50, write: 0 } };
const THOUGHT = { type: 'reasoning', text: HIDDEN };

const textParts = (text: string | undefined): Fields[] => (text ? [{ type: 'text', text }] : []);

/** Writes one session's rows, a commit for each, as OpenCode does. */
function startSession({ home, cwd, disk, uuid, now }: WriterContext, { version, agent, batched }: Options) {
  const id = `ses_${uuid().replaceAll('-', '')}`;
  const table = version === 'v2' ? 'session_v2' : 'session';
  const statements = new Map<string, Sqlite.Statement>();
  let database: Sqlite.Database | undefined;
  const waiting: { sql: string; values: Fields }[] = [];
  let count = 0;

  function run(sql: string, values: Fields): void {
    database ??= createDatabase(home, version, agent);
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

/** Writes a 1.x session's records to its tables. */
function tableRecords(context: WriterContext, options: Options): Records {
  const { commit, ...session } = startSession(context, options);
  return {
    ...session,
    addMessage: (message, data) =>
      commit('INSERT INTO message VALUES (:message, :session, :time, :time, :data)', {
        message,
        data: JSON.stringify(data),
      }),
    putPart: (message, part, data) =>
      commit(
        `INSERT INTO part VALUES (:part, :message, :session, :time, :time, :data)
         ON CONFLICT DO UPDATE SET data = :data, time_updated = :time`,
        { part, message, data: JSON.stringify(data) },
      ),
    removePart: (_message, part) => commit('DELETE FROM part WHERE id = :part', { part }),
    removeMessage: (message) =>
      commit('DELETE FROM message WHERE id = :message; DELETE FROM part WHERE message_id = :message', { message }),
  };
}

function v1Writer(context: WriterContext, records: Records, agent: Agent | undefined): ReturnType<CreateWriter> {
  const { id, nextId, stageUndo, close } = records;
  const messages: string[] = [];
  const prompts: string[] = [];
  const calls = new Map<string, { message: string; part: string; input: Fields }>();

  function add(data: Fields, parts: Fields[]): string[] {
    const message = nextId('msg');
    messages.push(message);
    records.addMessage(message, data);
    if (agent === 'kilo' && messages.length === 2) showSpinner(message);
    return parts.map((fields) => {
      const part = nextId('prt');
      records.putPart(message, part, fields);
      return part;
    });
  }

  /** While it takes its first snapshot, Kilo keeps rewriting a part of the response, and then deletes it. */
  function showSpinner(message: string): void {
    const part = nextId('prt');
    for (const frame of '⠋⠙') records.putPart(message, part, { type: 'text', text: frame + HIDDEN, synthetic: true });
    records.removePart(message, part);
  }

  const respond = (fields: Fields, parts: Fields[]) =>
    add({ role: 'assistant', modelID: 'model-1', tokens: TOKENS, time: { completed: 1 }, ...fields }, parts);
  const tool = (callID: string, state: Fields) => ({ type: 'tool', tool: 'bash', callID, state });

  return {
    id,
    marksTurns: true,
    close,
    prompt(text) {
      add({ role: 'user', system: HIDDEN, summary: { diffs: [HIDDEN] }, editorContext: { activeFile: HIDDEN } }, [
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
        calls.set(call.id, {
          message: messages.at(-1) ?? '',
          part: parts[index] ?? '',
          input: { command: call.command },
        });
      }
    },
    result(callId, output, failed) {
      const { message = '', part = '', input } = calls.get(callId) ?? {};
      calls.delete(callId);
      const state = { status: 'completed', input, output, metadata: { exit: Number(failed) } };
      records.putPart(message, part, tool(callId, state));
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
      for (const message of messages.splice(messages.indexOf(first))) records.removeMessage(message);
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

/** Writes sessions as one version of OpenCode or Kilo does. `loose` is the one from before the database. */
export const opencodeWriter =
  (version: Version | 'loose', options: Omit<Options, 'version'> = {}): CreateWriter =>
  (context) => {
    if (version === 'v2') return v2Writer(context, { ...options, version });
    const records =
      version === 'loose' ? looseRecords(context, options.agent) : tableRecords(context, { ...options, version });
    return v1Writer(context, records, options.agent);
  };
