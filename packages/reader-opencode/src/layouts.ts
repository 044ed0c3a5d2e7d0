// All the SQL that reads messages. The same file holds credentials, so every table is named here or in sessions.ts.
import { HistoryError } from '@turntail/core';
import { quote } from '@turntail/core/provider';
import type { Snapshot } from '@turntail/sqlite';

/** The tables in which one major version keeps a session. Each query takes named parameters. */
export interface Layout {
  major: 1 | 2;
  sessions: string;
  /** When the last message of the session in that table's row began. A change of agent or model does not count. */
  lastMessageTime: string;
  /** The keys of a session's messages from the key `:at`, `:id` down. */
  keysDown: string;
  /** The keys of its first messages. */
  keysUp: string;
  /** The keys of the last messages that began by the time `:time`, newest first. */
  keysBy: string;
  /** The key of the message `:id`. */
  key: string;
  /** The message `:id`. With `textOnly`, this and `parts` leave calls' bodies in the database. */
  message(snapshot: Snapshot, textOnly: boolean): string;
  /** Its parts in order, where the store has a table for them. */
  parts(snapshot: Snapshot, textOnly: boolean): string | undefined;
  /** The stamps of the messages from `:ceiling` down to `:floor`. */
  stamps(snapshot: Snapshot): string;
}

/** A part changes without touching its message, so a message's stamp covers its parts. */
const partsStamp = (table: string): string =>
  `(SELECT sum(time_updated) || ' ' || sum(octet_length(data)) FROM ${table} WHERE message_id = m.id)`;

/** A part without the body of its call. Questions stay whole, and a shell escape is known by its command. */
const withoutBody = (json: string): string =>
  `iif(${json} ->> '$.state.status' IS NULL OR 'question' IN (${json} ->> '$.tool', ${json} ->> '$.name'), ${json},
    json_replace(${json}, '$.state', json_object(
      'status', ${json} -> '$.state.status', 'input', json_object('command', ${json} -> '$.state.input.command'))))`;

const SLIM_PART: [string, string] = ['data', `iif(json_valid(data), ${withoutBody('data')}, data)`];

/** In SQLite 3.54 a subquery's value is plain text, and only `json` keeps it from being stored as a string. */
const SLIM_MESSAGE: [string, string] = [
  'data',
  `iif(json_valid(data), json_replace(data, '$.content', json((SELECT json_group_array(json(${withoutBody('item.value')}))
    FROM json_each(data, '$.content') item WHERE item.type = 'object'))), data)`,
];

const hasOverlay = (snapshot: Snapshot): boolean => snapshot.columns('session_part').size > 0;

/** Ids hold a time that wraps every two years, so they only break ties. */
const V1: Layout = {
  major: 1,
  sessions: 'session',
  lastMessageTime: 'SELECT max(time_created) FROM message WHERE session_id = session.id',
  keysDown: `SELECT time_created AS at, id FROM message WHERE session_id = :session AND (time_created, id) <= (:at, :id)
    ORDER BY time_created DESC, id DESC LIMIT :limit`,
  keysUp:
    'SELECT time_created AS at, id FROM message WHERE session_id = :session ORDER BY time_created, id LIMIT :limit',
  keysBy: `SELECT time_created AS at, id FROM message WHERE session_id = :session AND time_created <= :time
    ORDER BY time_created DESC, id DESC LIMIT :limit`,
  key: 'SELECT time_created AS at, id FROM message WHERE id = :id AND session_id = :session',
  message: (snapshot) => `SELECT time_created, ${snapshot.bounded('data')} FROM message WHERE id = :id`,
  parts: (snapshot, textOnly) =>
    `SELECT id, ${snapshot.bounded(textOnly ? SLIM_PART : 'data')} FROM part WHERE message_id = :id ORDER BY id`,
  stamps: () => `SELECT time_created AS at, id, time_updated, octet_length(data), ${partsStamp('part')}
    FROM message m WHERE session_id = :session AND time_created BETWEEN :floor AND :ceiling ORDER BY time_created DESC`,
};

const V2: Layout = {
  major: 2,
  sessions: 'session_v2',
  lastMessageTime: `SELECT time_created FROM session_message WHERE session_id = session_v2.id
    AND type NOT LIKE '%-switched' AND type <> 'system' ORDER BY seq DESC LIMIT 1`,
  keysDown: `SELECT seq AS at, id FROM session_message WHERE session_id = :session AND seq <= :at
    ORDER BY seq DESC LIMIT :limit`,
  keysUp: 'SELECT seq AS at, id FROM session_message WHERE session_id = :session ORDER BY seq LIMIT :limit',
  keysBy: `SELECT seq AS at, id FROM session_message WHERE session_id = :session AND time_created <= :time
    ORDER BY time_created DESC, id DESC LIMIT :limit`,
  key: 'SELECT seq AS at, id FROM session_message WHERE id = :id AND session_id = :session',
  message: (snapshot, textOnly) =>
    `SELECT time_created, type, ${snapshot.bounded(textOnly ? SLIM_MESSAGE : 'data')} FROM session_message WHERE id = :id`,
  parts: (snapshot, textOnly) =>
    hasOverlay(snapshot)
      ? `SELECT type, ${snapshot.bounded(textOnly ? SLIM_PART : 'data')} FROM session_part WHERE message_id = :id ORDER BY ordinal`
      : undefined,
  stamps: (snapshot) =>
    `SELECT seq AS at, id, time_updated, octet_length(data), ${hasOverlay(snapshot) ? partsStamp('session_part') : 0}
    FROM session_message m WHERE session_id = :session AND seq BETWEEN :floor AND :ceiling ORDER BY seq DESC`,
};

/** The layouts that a store has. 2.x comes first: it imports 1.x sessions, and leaves their old rows to go stale. */
export function layoutsIn(snapshot: Snapshot): Layout[] {
  const layouts = [V2, V1].filter(({ sessions }) => snapshot.columns(sessions).has('directory'));
  // A database that has just been created has no tables yet.
  if (layouts.length || !snapshot.row('SELECT 1 FROM sqlite_schema')) return layouts;
  throw new HistoryError(
    'unsupported_format',
    `${quote(snapshot.path)} has the tables of neither OpenCode 1.x nor 2.x. Check the path, or upgrade Turntail.`,
  );
}
