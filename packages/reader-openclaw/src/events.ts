// The rows of one transcript, and which of them are its active branch.
import { HistoryError } from '@turntail/core';
import type { Located } from '@turntail/core/jsonl';
import { type Position, parseJson, quietScan, type Scan } from '@turntail/core/provider';
import { expandValue } from '@turntail/core/zstd';
import { type PlanRows, type Row, readBelow, type SessionSource, type Snapshot } from '@turntail/sqlite';
import { decode, type Event, link } from './records.ts';
import { type ClawSession, compressedColumn } from './sessions.ts';

/** Where transcripts lie. */
export type Source = Pick<SessionSource<ClawSession>, 'database' | 'settings'>;

/** An entry. It starts at its row's `seq`, and is as long as its text. */
export type EventRow = Located<Event> & { position: Position };

/** SQL for the columns that `eventIn` reads. */
export const eventColumns = (snapshot: Snapshot): string =>
  `seq AS at, ${compressedColumn(snapshot)} AS compressed, ${snapshot.bounded('event_json')}`;

async function expand({ database, settings }: Source, value: Uint8Array, scan: Scan): Promise<string | undefined> {
  try {
    return await expandValue(database.path, value, settings.bounds.recordBytes, scan);
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    scan.note(error.code === 'too_large' ? 'oversized_record' : 'damaged_record');
    return undefined;
  }
}

/** The entry in a row. Any row may be compressed. Damage costs only that row, and is noted. */
export async function eventIn(source: Source, row: Row, scan: Scan): Promise<EventRow | undefined> {
  const { compressed, at } = row;
  const text = compressed instanceof Uint8Array ? await expand(source, compressed, scan) : row.event_json;
  if (text === undefined) return undefined;
  const value = parseJson(text);
  const record = value && typeof value === 'object' ? decode(value, scan) : undefined;
  if (!record) scan.note('malformed_record');
  scan.observe?.({ type: record?.type });
  const start = Number(at);
  return record && { record, start, end: start + String(text).length, position: { at: start } };
}

/** A transcript's entries below a `seq`, newest first: all of them, or those that OpenClaw's index has as active. */
export async function* eventsBelow(source: Source, transcript: string, below: number, scan: Scan, isIndexed = false) {
  const from = isIndexed
    ? `session_transcript_active_events a CROSS JOIN transcript_events e ON e.session_id = a.session_id AND seq = event_seq
       WHERE a.session_id = ? AND event_seq < ? ORDER BY event_seq DESC`
    : 'transcript_events WHERE session_id = ? AND seq < ? ORDER BY seq DESC';
  const rows = readBelow(source.database, scan, below, (snapshot, limit) =>
    snapshot.rows(`SELECT ${eventColumns(snapshot)} FROM ${from}`, transcript, limit),
  );
  for await (const row of rows) {
    const event = await eventIn(source, row, scan);
    if (event) yield event;
  }
}

/** Whether OpenClaw's own index of the active branch is up to date, and holds the entry that a walk resumes below. */
function canTrustIndex(snapshot: Snapshot, transcript: string, below: number): boolean {
  if (snapshot.columns('session_transcript_index_state').size === 0) return false;
  const isOnBranch =
    'EXISTS (SELECT 1 FROM session_transcript_active_events WHERE session_id = :transcript AND event_seq = :below)';
  const sql = `SELECT 1 FROM session_transcript_index_state WHERE session_id = :transcript AND needs_rebuild = 0
    AND indexed_seq = (SELECT max(seq) FROM transcript_events WHERE session_id = :transcript) AND (:below > indexed_seq OR ${isOnBranch})`;
  return snapshot.row(sql, { transcript, below }) !== undefined;
}

/** How a session's rows are searched for its plan. Only OpenClaw's index can name a distant row of the active branch. */
export function planRows(source: SessionSource<ClawSession>): PlanRows {
  return {
    below(snapshot, at, test) {
      const sql = `SELECT seq AS at, ${compressedColumn(snapshot)} AS compressed, ${test('event_json')}
        FROM transcript_events WHERE session_id = ? AND seq < ? ORDER BY seq DESC`;
      return snapshot.rows(sql, source.session(snapshot).transcript, at);
    },
    expand: (compressed, scan) => expand(source, compressed, scan),
    above(snapshot, at, count) {
      const { transcript } = source.session(snapshot);
      if (!canTrustIndex(snapshot, transcript, Infinity)) return undefined;
      const sql = `SELECT event_seq FROM session_transcript_active_events WHERE session_id = ? AND event_seq >= ?
        ORDER BY event_seq LIMIT 1 OFFSET ?`;
      return snapshot.row(sql, transcript, at, count)?.event_seq;
    },
  };
}

/** The active branch below a position, newest first. */
export async function* activeBranch(
  source: Source,
  transcript: string,
  { at }: Position,
  scan: Scan,
): AsyncGenerator<EventRow> {
  if (await source.database.read(scan, (snapshot) => canTrustIndex(snapshot, transcript, at))) {
    return yield* eventsBelow(source, transcript, at, scan, true);
  }
  /** The entry that was last on the branch. It names the next, unless that is simply the one before it. */
  let child = { at: at + 1, parent: undefined as string | null | undefined };
  for (;;) {
    for await (const event of eventsBelow(source, transcript, child.at, child.parent ? quietScan(scan) : scan)) {
      const node = link(event.record);
      if (!node || (child.parent !== undefined && node.id !== child.parent)) continue;
      if (event.start < at) yield event;
      if (node.parent === null) return;
      child = { at: event.start, parent: node.parent };
    }
    if (child.parent === undefined) return;
    scan.note('missing_parent');
    scan.unverified = true;
    child.parent = undefined;
  }
}
