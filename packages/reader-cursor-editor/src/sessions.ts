// The `composerData` keys are the only complete list of chats. A chat's value also holds the unsent draft and encryption
// keys, so SQLite picks out the fields that we read.
import type { PlanItem } from '@turntail/core';
import { parseJson, planItem } from '@turntail/core/provider';
import { loose, number, text } from '@turntail/fields';
import { type Row, type Snapshot, type SqliteSession, stampOf } from '@turntail/sqlite';
import * as z from 'zod/mini';

/** A chat's own facts. */
export interface Chat extends SqliteSession {
  /** How many bubbles it has. */
  length: number;
  /** Set in the oldest chats, which hold their bubbles themselves. */
  isInline: boolean;
  status?: string;
  /** The id of its workspace. Older chats name none, and only their workspace's own database lists them. */
  workspace?: string;
  /** The first repository that it tracks, which stands in for a directory. */
  repository?: string;
  contextWindow?: number;
}

const PREFIX = 'composerData:';
/** The key of a chat's value. */
export const chatKey = (id: string): string => PREFIX + id;
/** SQL for a chat's value, which may be a BLOB, or NULL unless it is JSON. */
export const CHAT = 'iif(json_valid(CAST(c.value AS TEXT)), CAST(c.value AS TEXT), NULL)';

const PATHS = {
  name: 'name',
  createdAt: 'createdAt',
  lastUpdatedAt: 'lastUpdatedAt',
  status: 'status',
  isArchived: 'isArchived',
  workspace: 'workspaceIdentifier.id',
  cwd: 'workspaceIdentifier.uri.fsPath',
  repository: 'trackedGitRepos[0].repoPath',
  parent: 'subagentInfo.parentComposerId',
  contextWindow: 'contextTokenLimit',
  newest: 'fullConversationHeadersOnly[#-1].bubbleId',
};
const Stored = z.object({
  key: z.string(),
  name: text,
  createdAt: number,
  lastUpdatedAt: number,
  status: text,
  isArchived: number,
  workspace: text,
  cwd: text,
  repository: text,
  parent: text,
  contextWindow: number,
  newest: text,
  length: number,
  inlineLength: number,
});
const Header = z.object({ isArchived: number, isSubagent: number, workspaceId: text });

// The offset keeps SQLite from working out `chat` again for each field.
const select = (where: string): string =>
  `SELECT key, ${Object.entries(PATHS).map(([name, path]) => `chat ->> '$.${path}' AS ${name}`)},
    json_array_length(chat, '$.fullConversationHeadersOnly') AS length, json_array_length(chat, '$.conversation') AS inlineLength
   FROM (SELECT key, ${CHAT} AS chat FROM cursorDiskKV c WHERE ${where} LIMIT -1 OFFSET 0)`;

const hasChats = (snapshot: Snapshot): boolean => snapshot.columns('cursorDiskKV').size > 0;

/** Later releases have an index of chats, to which columns are still being added. */
const headerColumns = (snapshot: Snapshot): string[] =>
  Object.keys(Header.shape).filter((name) => snapshot.columns('composerHeaders').has(name));

/** A chat's row in that index. */
function headerOf(snapshot: Snapshot, id: string): z.infer<typeof Header> {
  const columns = headerColumns(snapshot);
  const row = columns.length > 0 && snapshot.row(`SELECT ${columns} FROM composerHeaders WHERE composerId = ?`, id);
  return Header.safeParse(row).data ?? {};
}

/** The time of a bubble. Older releases record none. */
function timeOf(snapshot: Snapshot, id: string, bubble: string | undefined): number | undefined {
  const row = snapshot.row(
    `SELECT ${CHAT} ->> 'createdAt' AS time FROM cursorDiskKV c WHERE key = ?`,
    `bubbleId:${id}:${bubble}`,
  );
  return typeof row?.time === 'string' ? Date.parse(row.time) || undefined : undefined;
}

function chatIn(snapshot: Snapshot, row: Row | undefined): Chat | undefined {
  const stored = Stored.safeParse(row).data;
  if (!stored || (stored.length ?? stored.inlineLength) === undefined) return undefined;
  const { key, name, createdAt, lastUpdatedAt, status, cwd, repository, parent, contextWindow } = stored;
  const id = key.slice(PREFIX.length);
  const header = headerOf(snapshot, id);
  const length = stored.length || stored.inlineLength || 0;
  return {
    id,
    title: name || undefined,
    cwd,
    parent,
    createdAt,
    // `lastUpdatedAt` can lag behind the newest bubble.
    updatedAt: timeOf(snapshot, id, stored.newest) ?? lastUpdatedAt ?? createdAt ?? 0,
    archived: Boolean(header.isArchived ?? stored.isArchived),
    unlisted: length === 0 || (Boolean(header.isSubagent) && !parent),
    length,
    isInline: !stored.length,
    status,
    workspace: stored.workspace ?? header.workspaceId,
    repository,
    contextWindow,
  };
}

/** Implements `list`. A range of keys uses the index, and `LIKE` would not. */
export function* list(snapshot: Snapshot, last?: Chat): Generator<Chat> {
  if (!hasChats(snapshot)) return;
  for (const row of snapshot.rows(select("key > ? AND key < 'composerData;' ORDER BY key"), chatKey(last?.id ?? ''))) {
    const chat = chatIn(snapshot, row);
    if (chat) yield chat;
  }
}

/** Implements `find`. */
export const find = (snapshot: Snapshot, id: string): Chat | undefined =>
  hasChats(snapshot) ? chatIn(snapshot, snapshot.row(select('key = ?'), chatKey(id))) : undefined;

/**
 * A bubble can change while its chat stays as it is, so those among at least this many of the newest rows have stamps too.
 * The oldest leave in batches, since a stamp that goes counts as a change.
 */
const STAMPED_ROWS = 1024;

/** Implements `sessionStamps`. Cursor replaces a row to change it, which makes it the newest. */
export function sessionStamps(snapshot: Snapshot): string | undefined {
  if (!hasChats(snapshot)) return undefined;
  const stamp = stampOf('rowid', 'octet_length(value)');
  const afterPrefix = "substr(key, instr(key, ':') + 1)";
  const selects = [
    `SELECT ${afterPrefix} AS id, ${stamp} AS stamp FROM cursorDiskKV WHERE key > '${PREFIX}' AND key < 'composerData;'`,
    `SELECT substr(${afterPrefix}, 1, instr(${afterPrefix}, ':') - 1), ${stamp} FROM cursorDiskKV
      WHERE rowid > ((SELECT max(rowid) FROM cursorDiskKV) / ${STAMPED_ROWS} - 1) * ${STAMPED_ROWS} AND +key GLOB 'bubbleId:*'`,
  ];
  const header = headerColumns(snapshot);
  if (header.length > 0) selects.push(`SELECT composerId, ${stampOf(...header)} FROM composerHeaders`);
  return selects.join(' UNION ALL ');
}

/** One field of a chat. */
const fieldOf = (snapshot: Snapshot, id: string, field: string): unknown =>
  parseJson(snapshot.row(`SELECT ${CHAT} -> ? AS field FROM cursorDiskKV c WHERE key = ?`, field, chatKey(id))?.field);

/** Implements `children`. */
export function children(snapshot: Snapshot, parent: string): Chat[] {
  if (!hasChats(snapshot)) return [];
  const named = ['subagentComposerIds', 'subComposerIds'].flatMap((field) => fieldOf(snapshot, parent, field));
  return named.flatMap((id) => (typeof id === 'string' && find(snapshot, id)) || []);
}

const Todos = z.array(loose(z.object({ content: z.string(), status: text })));

/** A list of todos as a plan. */
export const planOf = (todos: unknown): PlanItem[] | undefined =>
  Todos.safeParse(todos).data?.flatMap((todo) => (todo ? planItem(todo.content, todo.status) : []));

/** A chat's current todos. */
export function currentPlan(snapshot: Snapshot, id: string): PlanItem[] | undefined {
  const plan = planOf(fieldOf(snapshot, id, 'todos'));
  return plan?.length ? plan : undefined;
}
