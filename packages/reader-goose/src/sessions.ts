// The rows of `sessions`. Older schemas lack columns, so each is selected only if it exists.
import type { Description, Scan } from '@turntail/core/provider';
import { number, text } from '@turntail/fields';
import { type Row, type SessionSource, type Snapshot, type SqliteSession, stampOf } from '@turntail/sqlite';
import * as z from 'zod/mini';
import { promptText } from './injected.ts';
import { millisecondsOf } from './records.ts';
import { messageColumns, messageIn } from './rows.ts';

/** A session's own row. */
export interface GooseSession extends SqliteSession {
  contextWindow?: number;
}

const Stored = z.object({
  id: z.string(),
  name: text,
  description: text,
  session_type: text,
  working_dir: text,
  created_at: text,
  updated_at: text,
  archived_at: text,
  parent_session_id: text,
  context_limit: number,
  last: number,
});

/** What a session is called until the model or the person names it. */
const PLACEHOLDER = /^(New Chat|New session( \d+)?|CLI Session|ACP Session|Delegated task)$/i;
/** How many messages may come before the first prompt. */
const PROMPT_REACH = 8;

/** SQL for a field of the model's settings, which also hold much that is not read. */
export const modelSetting = (snapshot: Snapshot, field: string): string =>
  snapshot.columns('sessions').has('model_config_json')
    ? `iif(json_valid(model_config_json), model_config_json ->> '${field}', NULL)`
    : 'NULL';

const ownColumns = (snapshot: Snapshot): string[] =>
  Object.keys(Stored.shape).filter((name) => snapshot.columns('sessions').has(name));

/** SQL for a value of the last message of the session `s`. */
const ofLastMessage = (value: string): string =>
  `(SELECT ${value} FROM messages WHERE session_id = s.id ORDER BY id DESC LIMIT 1)`;

const select = (snapshot: Snapshot, where: string): string =>
  `SELECT ${ownColumns(snapshot)}, ${ofLastMessage('created_timestamp')} AS last,
    ${modelSetting(snapshot, 'context_limit')} AS context_limit FROM sessions s WHERE ${where}`;

/** SQLite's own times are in UTC and do not say so. Imported rows have RFC 3339. */
const epochOf = (time = ''): number | undefined => Date.parse(time.replace(/^(\S+) ([\d:.]+)$/, '$1T$2Z')) || undefined;

/** A session's name, unless that is a placeholder. */
export const nameOf = (name: string | undefined): string | undefined =>
  name && !PLACEHOLDER.test(name) ? name : undefined;

function* sessionsIn(rows: Iterable<Row>): Generator<GooseSession> {
  for (const row of rows) {
    const stored = Stored.safeParse(row).data;
    if (!stored) continue;
    const { session_type: type, last } = stored;
    const parent = type === 'sub_agent' ? stored.parent_session_id : undefined;
    yield {
      id: stored.id,
      cwd: stored.working_dir || undefined,
      title: nameOf(stored.name || stored.description),
      createdAt: epochOf(stored.created_at),
      // `updated_at` also moves for a rename or an import.
      updatedAt: millisecondsOf(last) ?? epochOf(stored.updated_at) ?? 0,
      archived: stored.archived_at !== undefined,
      parent,
      contextWindow: stored.context_limit,
      unlisted: last === undefined || type === 'hidden' || (type === 'sub_agent' && !parent),
    };
  }
}

/** Goose makes the file before its tables. */
const query = (snapshot: Snapshot, where: string, value: string): Iterable<GooseSession> =>
  snapshot.columns('sessions').size > 0 ? sessionsIn(snapshot.rows(select(snapshot, where), value)) : [];

/** Implements `list`. */
export const list = (snapshot: Snapshot, last?: GooseSession): Iterable<GooseSession> =>
  query(snapshot, 'id > ? ORDER BY id', last?.id ?? '');

/** Implements `children`. */
export const children = (snapshot: Snapshot, parent: string): Iterable<GooseSession> =>
  snapshot.columns('sessions').has('parent_session_id') ? query(snapshot, 'parent_session_id = ?', parent) : [];

/** Implements `find`. */
export const find = (snapshot: Snapshot, id: string): GooseSession | undefined => [...query(snapshot, 'id = ?', id)][0];

/** Implements `sessionStamps`. `updated_at` counts whole seconds, so it is not enough by itself. */
export function sessionStamps(snapshot: Snapshot): string | undefined {
  if (snapshot.columns('sessions').size === 0) return undefined;
  const last = ofLastMessage("concat_ws(' ', id, octet_length(content_json))");
  const stamp = stampOf(...ownColumns(snapshot), modelSetting(snapshot, 'context_limit'), last);
  return `SELECT id, ${stamp} AS stamp FROM sessions s`;
}

/** Implements `describe`. */
export function describe(
  session: GooseSession,
  { database }: SessionSource<GooseSession>,
  scan: Scan,
): Description | Promise<Description> {
  const { id, title, parent } = session;
  if (title && !parent) return session;
  return database.read(scan, (snapshot) => ({
    ...session,
    title: title ?? firstPrompt(snapshot, id, scan),
    parentCall: parent && launchOf(snapshot, id, parent, scan),
  }));
}

function firstPrompt(snapshot: Snapshot, id: string, scan: Scan): string | undefined {
  const sql = `SELECT ${messageColumns(snapshot)} FROM messages WHERE session_id = ? ORDER BY id LIMIT ${PROMPT_REACH}`;
  for (const row of snapshot.rows(sql, id)) {
    const message = messageIn(row, scan);
    const prompt = message && promptText(message);
    if (prompt) return prompt;
  }
  return undefined;
}

/** Goose stores a call only once it has ended, so the launch follows the subagent's own first row. */
function launchOf(snapshot: Snapshot, id: string, parent: string, scan: Scan): string | undefined {
  const sql = `SELECT ${messageColumns(snapshot)} FROM messages WHERE session_id = :parent
    AND id > (SELECT min(id) FROM messages WHERE session_id = :id) AND instr(content_json, :mark) ORDER BY id LIMIT 1`;
  const row = snapshot.row(sql, { id, parent, mark: `"subagent_session_id":${JSON.stringify(id)}` });
  const content = (row && messageIn(row, scan)?.content) ?? [];
  return content.find((block) => block.type === 'toolResponse')?.id;
}
