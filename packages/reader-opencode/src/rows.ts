// Which rows are the conversation, newest first.
import { type Bounds, HistoryError } from '@turntail/core';
import { quietScan, type Scan } from '@turntail/core/provider';
import { type Database, type Row, readBatches, type Snapshot, sessionDeleted } from '@turntail/sqlite';
import { Key } from './records.ts';
import { findSession, releaseOf, type StoredSession } from './sessions.ts';

/** The parts that are read of one message. A batch holds at most 64 messages, and so 16,384 parts. */
export const MAX_PARTS = 256;
/** A page ends with the batch that passes this many parts, which keeps it within 32,768. */
const PAGE_PARTS = 16_000;
/** A live update needs only the newest few messages, so the first query for keys is short. */
const FIRST_KEYS = 8;
const KEYS_AT_ONCE = 64;
/** Without the index each query for keys sorts the session, so there are few of them. */
const SORTED_KEYS_AT_ONCE = 16_384;
/** How many messages may come before a session's first prompt. */
export const FIRST_MESSAGES = 8;
/** Prompts that were queued while a response ran lie between it and the time of one of its calls. */
export const MESSAGES_NEAR = 8;
const END: Key = { at: Infinity, id: '' };

/** A message's rows, not yet parsed. */
export interface StoredMessage extends Key {
  row: Row;
  parts: Row[];
  /** Whether it has more parts than were read. */
  isCut: boolean;
}

/** A session in a database. */
export interface Source {
  database: Database;
  id: string;
  bounds: Bounds;
}

/** The rows of a session's messages, from its end or from the message or the key `from`, without what is undone. */
export async function* messagesOf(source: Source, call: Scan, from?: string | Key): AsyncGenerator<StoredMessage> {
  const { database, bounds } = source;
  // Rows are read ahead, so what is wrong with one is counted when it is used.
  const scan = quietScan(call);
  const start = await database.read(scan, (snapshot) => begin(snapshot, source.id, from));
  const { session, isUndone } = start;
  if (start.isGuess) call.unverified = true;
  call.observe?.({ version: await database.read(scan, (snapshot) => releaseOf(snapshot, session)) });

  let parts = 0;
  for (let keys = start.keys; keys.length; ) {
    const shown = keys.filter((key) => !isUndone(key));
    const messages = readBatches<StoredMessage>(database, scan, function* (snapshot, last) {
      const next = last ? shown.findIndex(({ id }) => id === last.id) + 1 : 0;
      for (const key of shown.slice(next)) yield load(snapshot, session, key, bounds, call.wants === 'text');
    });
    for await (const message of messages) {
      parts += message.parts.length;
      if (call.page && parts > PAGE_PARTS) call.page.isSpent = true;
      yield message;
    }
    const oldest = keys.at(-1) ?? END;
    const more = await database.read(scan, (snapshot) => keysDown(snapshot, session, oldest, KEYS_AT_ONCE));
    if (more[0]?.id !== oldest.id) throw removedWhileReading();
    keys = more.slice(1);
  }
}

/** The rows of the first few messages that are not undone, oldest first. */
export function* firstMessages(snapshot: Snapshot, session: StoredSession, bounds: Bounds): Generator<StoredMessage> {
  const parameters = { session: session.id, limit: FIRST_MESSAGES };
  for (const key of toKeys(snapshot.rows(session.layout.keysUp, parameters))) {
    if (key.id === session.undo?.messageID) return;
    yield load(snapshot, session, key, bounds);
  }
}

/** The rows of the last few messages that began by some time, newest first. Undone ones are among them. */
export function* messagesBy(
  snapshot: Snapshot,
  session: StoredSession,
  time: number,
  bounds: Bounds,
): Generator<StoredMessage> {
  const parameters = { session: session.id, time, limit: MESSAGES_NEAR };
  for (const key of toKeys(snapshot.rows(session.layout.keysBy, parameters)))
    yield load(snapshot, session, key, bounds);
}

function begin(snapshot: Snapshot, id: string, from: string | Key | undefined) {
  const session = findSession(snapshot, id) ?? sessionDeleted(snapshot.path, id);
  const { undo, layout } = session;
  const find = (message: string) => Key.safeParse(snapshot.row(layout.key, { session: id, id: message })).data;
  const resumed = typeof from === 'string' ? find(from) : from;
  if (from !== undefined && !resumed) throw rewound();
  const cut = undo && find(undo.messageID);
  // 1.x deletes undone messages oldest first, one commit each, and clears the undo last.
  const isGuess = undo !== undefined && !cut;
  const isUndone = (key: Key) => (isGuess ? isLater(key.id, undo.messageID) : key.id === cut?.id && !undo?.partID);
  const isPastCut = typeof from === 'object' && cut !== undefined && from.at >= cut.at;
  const keys = keysDown(snapshot, session, isPastCut ? cut : (resumed ?? cut ?? END), FIRST_KEYS);
  return { session, isGuess, isUndone, keys };
}

/** Whether one id was made after another. The 48 bits of time in an id wrap, so the nearer way round counts. */
function isLater(id: string, other: string): boolean {
  const [time = NaN, otherTime = NaN] = [id, other].map((each) => Number(`0x${each.slice(4, 16)}`));
  return (time - otherTime + 2 ** 48) % 2 ** 48 < 2 ** 47;
}

function keysDown(snapshot: Snapshot, { id: session, layout }: StoredSession, { at, id }: Key, limit: number): Key[] {
  const parameters = { session, at, id, limit };
  if (!snapshot.isIndexed(layout.keysDown, parameters)) parameters.limit = SORTED_KEYS_AT_ONCE;
  return toKeys(snapshot.rows(layout.keysDown, parameters));
}

const toKeys = (rows: Iterable<Row>): Key[] => [...rows].flatMap((row) => Key.safeParse(row).data ?? []);

function load(
  snapshot: Snapshot,
  { layout, undo }: StoredSession,
  { at, id }: Key,
  bounds: Bounds,
  textOnly = false,
): StoredMessage {
  const row = snapshot.row(layout.message(snapshot, textOnly), { id });
  if (!row) throw removedWhileReading();
  const message: StoredMessage = { at, id, row, parts: [], isCut: false };
  const sql = layout.parts(snapshot, textOnly);
  // 2.x keeps a message in one row, so the parts of one share the bound of a row.
  const maxBytes = snapshot.bytes + bounds.recordBytes;
  for (const part of sql ? snapshot.rows(sql, { id }) : []) {
    if (id === undo?.messageID && undo.partID && part.id === undo.partID) break;
    message.isCut = message.parts.length === MAX_PARTS || snapshot.bytes > maxBytes;
    if (message.isCut) break;
    message.parts.push(part);
  }
  return message;
}

/** A long walk spans snapshots. If a row is removed between two, going on could join two branches, so the walk fails. */
export const removedWhileReading = (): HistoryError =>
  new HistoryError('busy', 'The agent removed messages while they were being read. Try again.');

/** The error for a walk that is resumed from a message which is gone. */
export const rewound = (): HistoryError =>
  new HistoryError('cursor_stale', 'The conversation was rewound. Start again from its newest page.');
