// Before the database, each record was a file of its own under `storage`, and was written again whole at each change:
// `session/<project>/<id>.json`, `message/<session>/<id>.json` and `part/<message>/<id>.json`.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Bounds, HistoryError } from '@turntail/core';
import { type Files, readRange } from '@turntail/core/jsonl';
import { parseJson, quote, type Scan } from '@turntail/core/provider';
import type { Row } from '@turntail/sqlite';
import { type Key, SessionFile } from '../records.ts';
import { MAX_PARTS, removedWhileReading, type StoredMessage } from '../rows.ts';

/** An id has only letters, digits and `_`, so this also leaves out the copies that sync tools make. */
const RECORD_NAME = /^(\w{1,200})\.json$/;
/** An id holds its time in milliseconds, of which it keeps 36 bits. */
const ID_PERIOD = 2 ** 36;
/** How far a message's time may lie before its session's, after the clock was set back. */
const CLOCK_SLACK = 30 * 24 * 3600 * 1000;
/** A file is emptied before it is written again. One that has been empty for longer is damaged. */
const REWRITE_MS = 500;
const REWRITE_PAUSE_MS = 10;

const utf8 = new TextDecoder();

/** Whether a text could be a record's id, and so is safe to use in a path. */
export const isRecordId = (id: string): boolean => RECORD_NAME.test(`${id}.json`);

/** The ids of the records in a folder, in no order. */
export const idsIn = (files: Files, folder: string, scan: Pick<Scan, 'report'>): string[] =>
  files.list(folder, scan).flatMap(({ name }) => RECORD_NAME.exec(name)?.[1] ?? []);

/** Where a message lies, by the time in its id. That wraps every two years, so it is counted from the session's start. */
export function keyOf(id: string, createdAt: number): Key {
  const start = Math.floor(createdAt) - CLOCK_SLACK;
  const time = Number(`0x${id.slice(4, 13)}`);
  const elapsed = (((time - start) % ID_PERIOD) + ID_PERIOD) % ID_PERIOD;
  return { at: start + (elapsed || 0), id };
}

/** Orders messages, oldest first. */
export const compareKeys = (a: Key, b: Key): number => a.at - b.at || Number(a.id > b.id) - Number(a.id < b.id);

/** A folder that cannot be listed must not read as an empty one. */
const STRICT: Pick<Scan, 'report'> = {
  report(problem) {
    throw problem;
  },
};

/** Reads the records under one `storage` folder. */
export class StorageFolder {
  readonly path: string;
  readonly #files: Files;
  readonly #maxBytes: number;

  constructor(path: string, files: Files, { recordBytes }: Bounds) {
    this.path = path;
    this.#files = files;
    this.#maxBytes = recordBytes;
  }

  messageFolder(session: string): string {
    return join(this.path, 'message', session);
  }

  messageFile(session: string, id: string): string {
    return join(this.messageFolder(session), `${id}.json`);
  }

  partFolder(message: string): string {
    return join(this.path, 'part', message);
  }

  /** The files of a message's parts, in order, as far as the part `before`. */
  partFiles(message: string, before?: string): string[] {
    const folder = this.partFolder(message);
    const ids = idsIn(this.#files, folder, STRICT).filter((id) => before === undefined || id < before);
    return ids.sort().map((id) => join(folder, `${id}.json`));
  }

  /** The keys of all of a session's messages, oldest first. No file is opened. */
  keys(session: string, createdAt: number): Key[] {
    const ids = idsIn(this.#files, this.messageFolder(session), STRICT);
    return ids.map((id) => keyOf(id, createdAt)).sort(compareKeys);
  }

  /** What a session's own file says. */
  async session(path: string, scan: Scan): Promise<SessionFile> {
    const row = await this.record(path, scan);
    if (!row) throw new HistoryError('not_found', `${quote(path)} is gone. The session was moved or deleted.`);
    if (row.oversized)
      throw new HistoryError('too_large', `${quote(path)} is larger than recordBytes. Raise that bound.`);
    const session = SessionFile.safeParse(parseJson(row.data)).data;
    if (session) return session;
    throw new HistoryError(
      'unsupported_format',
      `${quote(path)} is not JSON with a session's directory and time. It may be damaged.`,
    );
  }

  /** A message with its parts, as far as the part `before`. */
  async message(session: string, key: Key, scan: Scan, before?: string): Promise<StoredMessage> {
    const row = await this.record(this.messageFile(session, key.id), scan);
    if (!row) throw removedWhileReading();
    const message: StoredMessage = { ...key, row, parts: [], isCut: false };
    const maxBytes = scan.bytes + this.#maxBytes;
    for (const path of this.partFiles(key.id, before)) {
      message.isCut = message.parts.length === MAX_PARTS || scan.bytes > maxBytes;
      if (message.isCut) break;
      // Kilo deletes the parts that only showed progress.
      const part = await this.record(path, scan);
      if (part) message.parts.push(part);
    }
    return message;
  }

  /** A file's text in the form of a database's row, or undefined if the file is gone. */
  async record(path: string, scan: Scan): Promise<Row | undefined> {
    for (; ; await sleep(REWRITE_PAUSE_MS)) {
      await scan.pause();
      try {
        const stats = this.#files.inspect(path);
        if (stats.size === 0 && Math.abs(Date.now() - stats.mtimeMs) < REWRITE_MS) continue;
        if (stats.size > this.#maxBytes) return { data: null, oversized: 1 };
        scan.bytes += stats.size;
        return { data: utf8.decode(readRange(path, stats, 0, stats.size)) };
      } catch (error) {
        if (error instanceof HistoryError && error.code === 'not_found') return undefined;
        throw error;
      }
    }
  }
}
