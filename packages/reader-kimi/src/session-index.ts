// `session_index.jsonl` gains a row for each session that is created or deleted, so it grows for as long as Kimi is used.
import { join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Files, Journal, statOf } from '@turntail/core/jsonl';
import { quietScan, quote, type Scan } from '@turntail/core/provider';
import { flag, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { checkEncoding } from './refusals.ts';

/** Room for about 80,000 sessions. */
const INDEX_BYTES = 16 * 1024 * 1024;
const ROW_BYTES = 64 * 1024;

const Stored = z.object({ sessionId: z.string(), sessionDir: text, workDir: text, deleted: flag });

/** What the index last said of a session. */
export interface IndexRow {
  bucket?: string;
  workDir?: string;
  deleted?: boolean;
}

/** The rows of an index, by session. */
export type Index = ReadonlyMap<string, IndexRow>;

/** Where a root's index lies. */
export const indexPath = (root: string): string => join(root, 'session_index.jsonl');

function decode(value: object): [session: string, row: IndexRow] | undefined {
  const { sessionId, sessionDir, workDir, deleted } = Stored.safeParse(value).data ?? {};
  // The path is absolute and goes stale when a home is copied, so only its bucket's name is of use.
  return sessionId ? [sessionId, { bucket: sessionDir?.split(/[\\/]/).at(-2), workDir, deleted }] : undefined;
}

function open(files: Files, root: string) {
  if (!statOf(indexPath(root))) return undefined;
  const journal = new Journal(indexPath(root), { files, recordBytes: ROW_BYTES, decode });
  checkEncoding(journal);
  return journal;
}

/** One session's row. Only the lines that hold its id are parsed, and only the end of an outsize index is searched. */
export async function readRow(files: Files, root: string, session: string, scan: Scan): Promise<IndexRow | undefined> {
  const journal = open(files, root);
  if (!journal) return undefined;
  const range = { start: Math.max(0, journal.size - INDEX_BYTES) };
  for await (const {
    record: [id, row],
  } of journal.backward(quietScan(scan), range, session)) {
    if (id === session) return row;
  }
  return undefined;
}

/** Every session's row. */
export async function readIndex(files: Files, root: string, scan: Scan): Promise<Index> {
  const rows = new Map<string, IndexRow>();
  const journal = open(files, root);
  if (!journal) return rows;
  if (journal.size > INDEX_BYTES) {
    throw new HistoryError('too_large', `${quote(journal.path)} is over 16 MiB. Ask for a session by its id or path.`);
  }
  for await (const { record } of journal.forward(quietScan(scan))) rows.set(...record);
  return rows;
}
