// A chat's array of headers is the only order of its bubbles. A row that it does not name was edited away or restored over.
import type { Scan } from '@turntail/core/provider';
import { type Database, readBatches, type Snapshot, type Stamp } from '@turntail/sqlite';
import { type Bubble, decode } from './records.ts';
import { CHAT, type Chat, chatKey } from './sessions.ts';

/** A bubble, and its place in its chat. */
export interface Placed {
  at: number;
  id: string;
  bubble: Bubble;
}

interface Header {
  at: number;
  id: string;
  /** The bubble itself, in a chat that holds them. */
  json?: unknown;
}

/** SQLite parses the whole array for each window of it, so windows grow. */
const FIRST_WINDOW = 64;
const MAX_WINDOW = 16_384;
/** The newest bubbles are compared by their text, since they are the ones that change in place. */
const COMPARED_WHOLE = 2;

const bubbleKey = (chat: Chat, { id }: Header): string => `bubbleId:${chat.id}:${id}`;

/** The headers from one place down to another, both included. */
function headersIn(snapshot: Snapshot, { id, isInline }: Chat, floor: number, ceiling: number): Header[] {
  const array = isInline ? '$.conversation' : '$.fullConversationHeadersOnly';
  const sql = `SELECT h.key AS at, h.value ->> 'bubbleId' AS id, ${isInline ? snapshot.bounded('h.value') : 'NULL AS value'}
    FROM cursorDiskKV c, json_each(${CHAT}, '${array}') h WHERE c.key = ? AND h.key BETWEEN ? AND ? AND h.type = 'object'`;
  const rows = [...snapshot.rows(sql, chatKey(id), floor, ceiling)].reverse();
  return rows.map(({ at, id, value }) => ({ at: Number(at), id: String(id ?? `@${at}`), json: value }));
}

/** The ranges that cover a chat from one place down to another. */
function* windows({ length }: Chat, floor: number, ceiling: number): Generator<[floor: number, ceiling: number]> {
  let size = FIRST_WINDOW;
  for (let top = Math.min(ceiling, length - 1); top >= Math.max(0, floor); size = Math.min(4 * size, MAX_WINDOW)) {
    yield [Math.max(floor, top - size + 1), top];
    top -= size;
  }
}

/** A chat's bubbles below a place, newest first. */
export async function* bubblesBelow(database: Database, chat: Chat, below: number, scan: Scan): AsyncGenerator<Placed> {
  for (const range of windows(chat, 0, below - 1)) {
    const headers = await database.read(scan, (snapshot) => headersIn(snapshot, chat, ...range));
    const rows = readBatches<Header & { isOversized?: boolean }>(database, scan, function* (snapshot, last) {
      const sql = `SELECT ${snapshot.bounded(['value', 'CAST(value AS TEXT)'])} FROM cursorDiskKV WHERE key = ?`;
      for (const header of headers) {
        if (last && header.at >= last.at) continue;
        const row = chat.isInline ? undefined : snapshot.row(sql, bubbleKey(chat, header));
        yield row ? { ...header, json: row.value, isOversized: row.oversized === 1 } : header;
      }
    });
    for await (const { at, id, json, isOversized } of rows) {
      if (json === null && !isOversized) scan.note('missing_record');
      const bubble = json === null ? undefined : decode(json, scan);
      if (bubble) yield { at, id, bubble };
    }
  }
}

/** Implements `stamps`. Cursor replaces a row to change it, which gives it a new rowid. */
export function* stampsOf(snapshot: Snapshot, chat: Chat, floor: number, ceiling: number): Generator<Stamp> {
  const sql =
    'SELECT rowid, octet_length(value) AS size, iif(?, CAST(substr(value, 1, 65536) AS TEXT), NULL) AS text FROM cursorDiskKV WHERE key = ?';
  for (const range of windows(chat, floor, ceiling)) {
    for (const header of headersIn(snapshot, chat, ...range)) {
      const { at, id, json } = header;
      // Only a follower asks up to the end. A checkpoint's stamps must stay the same when newer bubbles come.
      const isNewest = ceiling === Infinity && at >= chat.length - COMPARED_WHOLE;
      const row = chat.isInline ? { json } : snapshot.row(sql, Number(isNewest), bubbleKey(chat, header));
      yield { at, stamp: [id, isNewest && chat.status, ...Object.values(row ?? {})].join(' ') };
    }
  }
}
