import { basename, dirname } from 'node:path';
import { HistoryError } from '@turntail/core';
import { checkUnwritten, type FileSummaryRules, type Sidecars, type Summary } from '@turntail/core/jsonl';
import { quietScan, quote, type Scan, titleSource } from '@turntail/core/provider';
import { archivedIds, sessionIdOf, versionOf } from './locate.ts';
import { isCompressed, type Log } from './log.ts';
import { promptOf } from './prompts.ts';
import type { DshRecord, Header } from './records.ts';

const NEWEST_VERSION = 4;
const HEADER_BYTES = 64 * 1024;

/** What the ends of a log say. */
export interface Facts {
  header: Header;
  title: string;
  prompt: string;
  /** Of a subagent: the description that its call gave it. */
  label: string;
}

/** How much of each end of a log is searched for the first prompt and the title. */
export const windowBytes = (path: string): number => (isCompressed(path) ? 128 : 1024) * 1024;

/** Whether a log's header has been written yet. It throws unless the log is in a format that we know. */
export async function checkHeader(log: Log<DshRecord>, scan: Scan): Promise<boolean> {
  checkVersion(log.path, versionOf(basename(log.path)) ?? 0);
  for await (const { record } of log.forward(quietScan(scan), { end: HEADER_BYTES })) {
    if (record.type !== 'session') break;
    checkVersion(log.path, record.version);
    return true;
  }
  const reason = "it does not start with a session header. It may be damaged, or another agent's.";
  checkUnwritten(log, 'DeepSeek Harness log', reason);
  return false;
}

function checkVersion(path: string, version: number): void {
  if (version <= NEWEST_VERSION) return;
  throw new HistoryError(
    'unsupported_format',
    `${quote(path)} has format ${version}, and we read up to ${NEWEST_VERSION}. Upgrade @turntail/reader-dsh.`,
  );
}

/** Gathers the header, the first prompt and the latest title. */
export const summaryRules: FileSummaryRules<DshRecord, Facts> = {
  markers: ['"session/title"', '"subagent/descriptor"'],
  enough: ({ prompt }) => prompt !== undefined,
  add(facts, { record }) {
    if (record.type === 'session') facts.header ??= record;
    if (record.type === 'session/title') facts.title = record.data.title ?? facts.title;
    if (record.type === 'subagent/descriptor') facts.label = record.data.label;
    const prompt = promptOf(record);
    if (prompt) facts.prompt ??= titleSource(prompt.text);
  },
};

/** A session as a listing shows it. */
export function describe(
  { header, title, prompt, label }: Partial<Facts>,
  sidecars: Sidecars,
  log: Log<DshRecord>,
): Summary {
  const id = header?.id ?? basename(dirname(log.path));
  const isSubagent = header?.origin === 'subagent';
  return {
    id,
    cwd: header?.cwd,
    // A subagent that starts from a copy has its parent's title and prompt.
    title: (isSubagent && label) || title || prompt,
    createdAt: header?.createdAt,
    archived: archivedIds(sidecars).has(sessionIdOf(log.path)),
    // A fork has a parent too, but is a session in its own right.
    parent: isSubagent ? header.parentSession : undefined,
    forkedFrom: isSubagent ? undefined : header?.parentSession,
    // dsh does not list a session that was opened and never prompted.
    unlisted: prompt === undefined && log.size <= windowBytes(log.path),
  };
}

/** The time of a row of the conversation. A rename or a resume is no activity. */
export const timeOf = (record: DshRecord): number | undefined =>
  record.type === 'session' || record.type.startsWith('session/') ? undefined : record.time;
