import { basename } from 'node:path';
import { HistoryError } from '@turntail/core';
import { isUnwritten, Journal, misencoding } from '@turntail/core/jsonl';
import { type Description, quietScan, quote, type Scan, titleSource } from '@turntail/core/provider';
import { versionOf } from './locate.ts';
import { type Access, isCompressed, type Log, openLog } from './log.ts';
import { promptOf } from './prompts.ts';
import { type DshRecord, decode, type Header } from './records.ts';

const NEWEST_VERSION = 4;
const HEADER_BYTES = 64 * 1024;

/** How much of each end of a file is searched for the title. */
const windowOf = ({ path }: Log<unknown>): number => (isCompressed(path) ? 128 : 1024) * 1024;

/** A log, and its header. That is absent only while it is being written. */
interface Opened {
  log: Log<DshRecord>;
  header?: Header;
}

/** What the ends of a log say, as of some size. */
export interface Facts {
  title?: string;
  prompt?: string;
  size: number;
}

/** Opens a log. One that is not in a format that we know is an error, never an empty session. */
export async function openSession(path: string, access: Access, scan: Scan): Promise<Opened> {
  checkVersion(path, versionOf(basename(path)) ?? 0);
  const log = await openLog(path, { ...access, decode }, scan);
  for await (const { record } of log.forward(quietScan(scan), { end: HEADER_BYTES })) {
    if (record.type !== 'session') break;
    checkVersion(path, record.version);
    return { log, header: record };
  }
  if (log instanceof Journal ? isUnwritten(log) : log.size === 0) return { log };
  const why = misencoding(log) ?? "it does not start with a session header. It may be damaged, or another agent's.";
  throw new HistoryError('unsupported_format', `${quote(path)} is not a DeepSeek Harness log: ${why}`);
}

function checkVersion(path: string, version: number): void {
  if (version <= NEWEST_VERSION) return;
  throw new HistoryError(
    'unsupported_format',
    `${quote(path)} has format ${version}, and we read up to ${NEWEST_VERSION}. Upgrade @turntail/reader-dsh.`,
  );
}

/** Reads the facts, or brings them up to date at the cost of only what has been appended. */
export async function readFacts(log: Log<DshRecord>, scan: Scan, known?: Facts): Promise<Facts> {
  const window = windowOf(log);
  const tail = Math.max(0, log.size - window);
  // A plain log may have ended inside a line.
  const unread = known ? known.size - (isCompressed(log.path) ? 0 : HEADER_BYTES) : 0;
  const title =
    (await lastTitle(log, scan, Math.max(tail, unread), log.size)) ??
    (known ? known.title : await lastTitle(log, scan, 0, tail && window));
  return { title, prompt: known?.prompt ?? (await firstPrompt(log, scan)), size: log.size };
}

/** It goes through the whole range, so that a listing learns of damage there. */
async function lastTitle(log: Log<DshRecord>, scan: Scan, start: number, end: number): Promise<string | undefined> {
  let title: string | undefined;
  for await (const { record } of log.backward(quietScan(scan), { start, end }, '"session/title"')) {
    if (record.type === 'session/title') title ??= record.data.title;
  }
  return title;
}

async function firstPrompt(log: Log<DshRecord>, scan: Scan): Promise<string | undefined> {
  for await (const { record } of log.forward(quietScan(scan), { end: windowOf(log) })) {
    const prompt = promptOf(record);
    if (prompt) return titleSource(prompt.text);
  }
  return undefined;
}

/** Whether a session was opened and never prompted. dsh does not list those. */
export const isBlank = ({ log }: Opened, { prompt }: Facts): boolean =>
  prompt === undefined && log.size <= windowOf(log);

/** A session as a listing shows it. */
export function describe(id: string, { log, header }: Opened, facts: Facts, archived: string[]): Description {
  return {
    id,
    cwd: header?.cwd,
    title: facts.title || facts.prompt,
    createdAt: header?.createdAt,
    updatedAt: log.stats.mtimeMs,
    archived: archived.includes(id),
    // A fork has a parent too, but is a session in its own right.
    parent: header?.origin === 'subagent' ? header.parentSession : undefined,
  };
}
