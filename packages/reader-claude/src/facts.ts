// A transcript has no header, so what a listing shows is gathered from its first and last records.

import { type FileSummaryRules, findRecord, type Journal, type Sidecars, type Summary } from '@turntail/core/jsonl';
import { isFolderOf, quietScan, type Scan, titleSource } from '@turntail/core/provider';
import { isSubagent, projectFolderOf } from './locate.ts';
import { isOpenCommand } from './look-ahead.ts';
import { actOf } from './prompts.ts';
import { type ClaudeRecord, isFiller, subagentMetaIn } from './records.ts';
import { metaFileOf } from './session-folder.ts';

/** What the head and the tail of a transcript say. */
export interface Facts {
  /** It has a record that only Claude Code writes. */
  recognised: true;
  /** Its first record that is part of a chain. A file may hold only metadata. */
  first: Pick<ClaudeRecord, 'sessionId' | 'sessionKind' | 'timestamp' | 'isSidechain' | 'forkedFrom'>;
  /** The session that its last copied response was made in. Null if its first `END_SEARCH_BYTES` hold no copy, so it is no fork. */
  copiedFrom: string | null;
  /** While the file is shorter than that: where the lines end that are known to hold no copy. */
  noCopyBefore: number;
  gitBranch: string;
  cwd: string;
  relocatedCwd: string;
  /** Where the project is now, if it was moved and its folder was renamed to match. */
  movedCwd: string;
  prompt: string;
  /** The last local command before the first prompt. If the model answers it, it is the first prompt. */
  command: string;
  /** The `summary` records that have not been checked yet, oldest first. Most are other sessions' titles. */
  summaries: { title: string; leaf: string }[];
  summary: string;
  aiTitle: string;
  customTitle: string;
  /** The last `continued-in` record: whom it names, and where it ends. */
  continuedIn: { id: string; end: number };
}

/** Records that can open a transcript and carry no `sessionId`. */
const OPENERS = new Set(['summary', 'file-history-snapshot', 'attribution-snapshot', 'teleported-from']);

/** Checking a `summary` record costs a raw scan of the file, so only the last few are checked, against the file's last 16 MiB. */
const MAX_SUMMARIES = 16;
const MAX_SUMMARY_SEARCH_BYTES = 16 * 1024 * 1024;
/** How much of a file's end is searched for its last directory and branch, and of its start for a copied response. */
const END_SEARCH_BYTES = 256 * 1024;
const MAX_COPY_SEARCH_BYTES = 64 * 1024 * 1024;
const MAX_DIRECTORY_LENGTH = 4096;

/** Some releases write a title once, wherever the file then ended, so the whole file is searched. */
export const summaryRules: FileSummaryRules<ClaudeRecord, Facts> = {
  markers: ['Title"', 'Cwd"', 'InSessionId"', 'mmary"'],
  searchesWholeFile: true,
  enough: (facts) => facts.prompt !== undefined && facts.cwd !== undefined,
  add(facts, { record, end }) {
    const { uuid, parentUuid, sessionId, sessionKind, timestamp, isSidechain, forkedFrom, body } = record;
    const isChained = uuid !== undefined && (parentUuid !== undefined || body !== undefined);
    if (isChained || sessionId || OPENERS.has(record.type)) facts.recognised = true;
    if (isChained) facts.first ??= { sessionId, sessionKind, timestamp, isSidechain, forkedFrom };
    if (isChained) facts.cwd ??= record.cwd;
    if (isChained) facts.gitBranch ??= record.gitBranch;

    if (body?.type === 'custom-title') facts.customTitle = body.customTitle;
    if (body?.type === 'ai-title') facts.aiTitle = body.aiTitle;
    if (body?.type === 'summary' && body.summary && body.leafUuid) {
      const others = facts.summaries?.filter(({ leaf }) => leaf !== body.leafUuid) ?? [];
      facts.summaries = [...others, { title: titleSource(body.summary), leaf: body.leafUuid }].slice(-MAX_SUMMARIES);
    }
    if (body?.type === 'relocated') facts.relocatedCwd = body.relocatedCwd;
    if (body?.type === 'continued-in') facts.continuedIn = { id: body.continuedInSessionId, end };

    const act = facts.prompt === undefined && isSidechain === facts.first?.isSidechain ? actOf(record) : undefined;
    if (act?.kind === 'prompt' && act.text) facts.prompt = titleSource(act.text);
    if (act?.kind === 'command' && isOpenCommand(record, act)) facts.command = titleSource(act.text);
    else if (facts.prompt === undefined && body?.type === 'assistant' && !isFiller(record))
      facts.prompt = facts.command;
  },
  async resolve(facts, journal, scan) {
    if (!facts.customTitle && !facts.aiTitle) facts.summary = (await ownSummary(facts, journal, scan)) ?? facts.summary;
    facts.summaries = undefined;
    await resolveDirectory(facts, journal, scan);
    facts.gitBranch = (await lastBranch(journal, scan)) ?? facts.gitBranch;
    if (facts.copiedFrom === undefined) facts.copiedFrom = await copiedFrom(facts, journal, scan);
  },
  resolveDirectory,
};

async function resolveDirectory(facts: Partial<Facts>, journal: Journal<ClaudeRecord>, scan: Scan): Promise<void> {
  facts.movedCwd = (await movedCwd(facts, journal, scan)) ?? facts.movedCwd;
}

/** The last `summary` whose leaf is in this file. */
async function ownSummary({ summaries = [] }: Partial<Facts>, journal: Journal<ClaudeRecord>, scan: Scan) {
  const link = ({ uuid }: ClaudeRecord) => (uuid === undefined ? undefined : { id: uuid });
  const range = { start: Math.max(0, journal.size - MAX_SUMMARY_SEARCH_BYTES) };
  for (const { title, leaf } of summaries.toReversed()) {
    if (await findRecord(journal, link, scan, leaf, range)) return title;
  }
  return undefined;
}

/** The directory that the file's folder is named after, if its first record names another one and its last is there. */
async function movedCwd({ cwd, relocatedCwd }: Partial<Facts>, journal: Journal<ClaudeRecord>, scan: Scan) {
  const folder = projectFolderOf(journal.path);
  if (!cwd || relocatedCwd || !folder || isFolderOf(folder, cwd)) return undefined;
  const tail = { start: Math.max(0, journal.size - END_SEARCH_BYTES) };
  for await (const { record } of journal.backward(quietScan(scan), tail, '"cwd"')) {
    const last = record.cwd?.slice(0, MAX_DIRECTORY_LENGTH);
    if (!last) continue;
    // A record names the shell's directory, which may be below the project's.
    const ancestors = [...last.matchAll(/[\\/]|$/g)].map(({ index }) => last.slice(0, index));
    return ancestors.findLast((directory) => isFolderOf(folder, directory));
  }
  return undefined;
}

/** Every chain record names the branch that was checked out when it was written. */
async function lastBranch(journal: Journal<ClaudeRecord>, scan: Scan) {
  const tail = { start: Math.max(0, journal.size - END_SEARCH_BYTES) };
  for await (const { record } of journal.backward(quietScan(scan), tail, 'Branch"')) {
    if (record.gitBranch !== undefined) return record.gitBranch;
  }
  return undefined;
}

/**
 * `--fork-session` leaves no mark but the session in which each copied response was requested. A fork of a fork starts
 * with its grandparent's, so the last one counts. A continuation has such copies too, and is no fork.
 */
async function copiedFrom(facts: Partial<Facts>, journal: Journal<ClaudeRecord>, scan: Scan) {
  const { first, noCopyBefore: start } = facts;
  const { size } = journal;
  if (!first || first.isSidechain || first.sessionKind === 'bg') return undefined;
  async function lastBefore(end: number) {
    for await (const { record } of journal.backward(quietScan(scan), { start, end }, 'questSessionId"')) {
      const origin = record.body?.type === 'assistant' ? record.body.requestSessionId : undefined;
      if (origin && origin !== record.sessionId) return record.forkedFrom?.sessionId ?? origin;
    }
    return undefined;
  }
  if (await lastBefore(END_SEARCH_BYTES)) return lastBefore(MAX_COPY_SEARCH_BYTES);
  if (size >= END_SEARCH_BYTES) return null;
  if (journal.endsWithLineFeed) facts.noCopyBefore = size;
  return undefined;
}

/** The session that a transcript's facts show. */
export function describe(facts: Partial<Facts>, { path, read }: Sidecars): Summary | undefined {
  if (!facts.recognised) return undefined;
  const { first, gitBranch } = facts;
  const meta = isSubagent(path) ? read(metaFileOf(path), subagentMetaIn) : undefined;
  return {
    id: first?.sessionId,
    cwd: facts.relocatedCwd ?? facts.movedCwd ?? facts.cwd,
    title: facts.customTitle || meta?.description || facts.aiTitle || facts.summary || facts.prompt,
    createdAt: first?.timestamp,
    // A subagent's records carry its parent's id.
    parent: first?.isSidechain ? first.sessionId : undefined,
    parentCall: meta?.toolUseId,
    agent: meta?.agentType,
    forkedFrom: facts.copiedFrom ?? first?.forkedFrom?.sessionId,
    // `HEAD` stands for a detached head, and for no repository at all.
    git: gitBranch && gitBranch !== 'HEAD' ? { branch: gitBranch } : undefined,
    // Releases 2.0 and early 2.1 start subagents with this prompt to fill the provider's cache.
    unlisted: !first || (first.isSidechain && facts.prompt === 'Warmup'),
  };
}

/** The time of a message. Titles, hooks and the filler that a resume writes are no activity. */
export const timeOf = (record: ClaudeRecord): string | undefined =>
  (record.type === 'user' || record.type === 'assistant') && !isFiller(record) ? record.timestamp : undefined;
