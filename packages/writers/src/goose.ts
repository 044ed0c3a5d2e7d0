import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';
import { storeDatabase } from './store-database.ts';

/** The tables of schema 16, less the columns that no reader needs. */
const SCHEMA = [
  `TABLE sessions (id TEXT PRIMARY KEY, name TEXT, session_type TEXT DEFAULT 'user', working_dir TEXT, created_at TIMESTAMP,
    updated_at TIMESTAMP, extension_data TEXT, accumulated_input_tokens INTEGER, accumulated_output_tokens INTEGER,
    model_config_json TEXT, archived_at TIMESTAMP, parent_session_id TEXT)`,
  `TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, message_id TEXT, session_id TEXT NOT NULL, role TEXT NOT NULL,
    content_json TEXT NOT NULL, created_timestamp INTEGER NOT NULL, metadata_json TEXT)`,
  `TABLE usage_ledger (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL, created_timestamp INTEGER, model TEXT,
    input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER, cache_write_tokens INTEGER, cost REAL)`,
  'INDEX idx_messages_session ON messages (session_id)',
  'INDEX idx_messages_session_created ON messages (session_id, created_timestamp, id)',
  'INDEX idx_sessions_parent ON sessions (parent_session_id)',
  'INDEX idx_usage_ledger_session ON usage_ledger (session_id)',
];

const MODEL = 'claude-sonnet-4-5';
const USAGE = { inputTokens: 415, outputTokens: 56, cacheReadTokens: 400, cacheWriteTokens: 3 };
const COLUMNS = 'message_id, session_id, role, content_json, created_timestamp, metadata_json';

/** Writes a session as Goose 1.52 does, except that a response's first call is stored before it has ended. */
export const gooseWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const started = now();
  const id = `20260101_${Number.parseInt(uuid().slice(0, 8), 16)}`;
  const { commit, close } = storeDatabase(disk, join(home, '.local/share/goose/sessions/sessions.db'), SCHEMA);
  const prompts: string[] = [];
  /** The calls of the last response that are not stored yet. */
  let waiting: object[] = [];

  function add(role: string, content: object[], metadata: object = {}): string {
    const [message, time] = [`msg_${uuid()}`, now().getTime() / 1000];
    const fields = JSON.stringify({ userVisible: true, agentVisible: true, ...metadata });
    commit((run) => {
      const session = [id, cwd, started.toISOString().slice(0, 19).replace('T', ' '), HIDDEN];
      run(
        "INSERT OR IGNORE INTO sessions (id, working_dir, created_at, extension_data, name) VALUES (?, ?, ?, ?, 'A session')",
        ...session,
      );
      run(
        `INSERT INTO messages (${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)`,
        message,
        id,
        role,
        JSON.stringify(content),
        time,
        fields,
      );
      if ('usage' in metadata)
        run('INSERT INTO usage_ledger VALUES (NULL, ?, ?, ?, 415, 56, 400, 3, NULL)', id, time, MODEL);
    });
    return message;
  }

  const hide = (role: string, text: string) => add(role, [{ type: 'text', text }], { userVisible: false });
  const respond = (blocks: object[], usage?: object) =>
    add('assistant', [{ type: 'thinking', thinking: HIDDEN }, ...blocks], {
      inference: { requestedModel: MODEL },
      ...usage,
    });
  const request = (call: string, name: string, input: object, index = 0) => ({
    type: 'toolRequest',
    id: call,
    toolCall: { status: 'success', value: { name, arguments: input } },
    _meta: { 'goose.toolCall.providerIndex': index, goose_extension: 'developer' },
  });

  function result(call: string, text: string, isError: boolean): void {
    const content = [
      { type: 'text', text: HIDDEN, annotations: { audience: ['assistant'] } },
      { type: 'text', text },
    ];
    add('user', [{ type: 'toolResponse', id: call, toolResult: { status: 'success', value: { content, isError } } }]);
    const next = waiting.shift();
    if (next) respond([next]);
  }

  return {
    id,
    marksTurns: true,
    close,
    prompt(text) {
      prompts.push(add('user', [{ type: 'text', text }]));
      hide('user', `<turn-context>${HIDDEN}</turn-context>`);
    },
    reply: (text) => void respond([{ type: 'text', text }], { usage: USAGE }),
    call(calls, text) {
      waiting = calls.map(({ id: call, command }, index) => request(call, 'shell', { command }, index));
      respond([...(text ? [{ type: 'text', text }] : []), ...waiting.splice(0, 1)], { usage: USAGE });
    },
    result,
    edit(call, { path, before, after }) {
      respond([request(call, 'edit', { path, before, after })], { usage: USAGE });
      result(call, `Edited ${path}`, false);
    },
    undo(turns) {
      const [first] = prompts.splice(-turns);
      const from = 'SELECT id FROM messages WHERE session_id = @id AND message_id = @first';
      commit((run) => run(`DELETE FROM messages WHERE session_id = @id AND id >= (${from})`, { id, first }));
    },
    compact() {
      commit((run) => {
        const { last } = run('SELECT max(id) AS last FROM messages') ?? {};
        const copies = COLUMNS.replace('metadata_json', "json_set(metadata_json, '$.agentVisible', json('false'))");
        run(`INSERT INTO messages (${COLUMNS}) SELECT ${copies} FROM messages WHERE session_id = ? ORDER BY id`, id);
        run('DELETE FROM messages WHERE session_id = ? AND id <= ?', id, last);
      });
      hide('user', HIDDEN);
      hide('assistant', `Your context was compacted. ${HIDDEN}`);
    },
  };
};
