import { Journal, lastRecordTime } from '@turntail/core/jsonl';
import { type Description, quietScan, type Scan, titleSource, withoutLongPrefix } from '@turntail/core/provider';
import { findRow, type History, LOOK_BACK_BYTES } from './history.ts';
import type { Launch } from './launch.ts';
import { isArchived } from './locate.ts';
import { isInternal, parentOf, type Rollout } from './rollout.ts';

/** The search for the first prompt stops once it has passed both limits. Instructions and tool schemas precede it. */
const HEAD_BYTES = 512 * 1024;
const HEAD_LINES = 32;

/** What the start of a history says beyond its header. */
export interface Opening {
  prompt?: string;
  cwd?: string;
  /** Whether the start of the first turn is stored. A release that stores it also stores the ends of turns. */
  marksTurns: boolean;
}

/** The first prompt of a history, and the directory of one whose header has none. */
export async function readOpening({ segments }: History, scan: Scan): Promise<Opening> {
  const enough = (offset: number, lines: number) => offset >= HEAD_BYTES && lines >= HEAD_LINES;
  let cwd: string | undefined;
  let marksTurns = false;
  for (const { rollout, length } of segments.toReversed()) {
    for await (const { record } of rollout.journal.forward(
      quietScan(scan),
      { start: rollout.headerEnd, end: length },
      enough,
    )) {
      if (record.isBare && !rollout.isBare) continue;
      if (record.type === 'context') cwd ??= record.cwd;
      if (record.type === 'start') marksTurns = true;
      const isPrompt =
        record.type === 'prompt' || record.type === 'review' || (record.type === 'goal' && record.isCommand);
      if (isPrompt && record.text) return { cwd, marksTurns, prompt: titleSource(record.text) };
    }
  }
  return { cwd, marksTurns };
}

/** The directory of the newest turn. It differs from the header's if the thread was resumed after its project moved. */
export async function readLatestDirectory(history: History, scan: Scan): Promise<string | undefined> {
  const [{ rollout, start }] = history.segments;
  const { journal, meta } = rollout;
  // A compressed file would have to be expanded in full.
  if (!(journal instanceof Journal) || rollout.isBare) return undefined;
  const end = start + journal.size;
  const range = { start: Math.max(start, end - LOOK_BACK_BYTES), end };
  const context = (await findRow(history, scan, range, 'context', '"turn_context"'))?.record;
  // A legacy fork copies the turns of its source. Ids sort by time, so those have smaller ones than the fork.
  const isCopied = meta?.forked_from_id !== undefined && (context?.turn ?? '') < meta.id;
  return isCopied ? undefined : context?.cwd;
}

/** When the conversation in a file last went on. A resume may write settings and counts, and those are no activity. */
export async function readActivity(journal: Rollout['journal'], scan: Scan): Promise<number> {
  const { mtimeMs } = journal.stats;
  const time = await lastRecordTime(journal, scan, ({ type, timestamp, isBare }) => {
    // The oldest format dates no record.
    if (isBare) return mtimeMs;
    return type === 'context' || type === 'usage' ? undefined : timestamp;
  });
  return Math.min(time ?? mtimeMs, mtimeMs);
}

/** What is read from outside a thread's headers to describe it. */
export interface Findings {
  name?: string;
  opening: Opening;
  latestCwd?: string;
  launch?: Launch;
  updatedAt: number;
}

/** A thread as a listing shows it. */
export function describe(
  { segments }: History,
  { name, opening, latestCwd, launch, updatedAt }: Findings,
): Description {
  const [{ rollout }] = segments;
  const { thread, meta, path } = rollout;
  const first = segments.findLast((segment) => segment.rollout.thread === thread)?.rollout;
  const parent = parentOf(meta);
  const git = meta?.git ?? first?.meta?.git;
  const cwd = latestCwd ?? meta?.cwd ?? opening.cwd;
  // A subagent that starts from a copy opens with its parent's prompt.
  const hasOwnPrompt = !isInternal(meta) && !(parent && meta?.forked_from_id);
  const agent = parent && (meta?.agent_nickname ?? meta?.agent_role);
  return {
    id: thread,
    cwd: cwd && withoutLongPrefix(cwd),
    title: name || (hasOwnPrompt ? opening.prompt : undefined) || launch?.title || agent,
    createdAt: first?.meta?.timestamp,
    updatedAt,
    archived: isArchived(path),
    parent,
    parentCall: launch?.id,
    agent,
    forkedFrom: parent ? undefined : (first?.meta?.forked_from_id ?? meta?.forked_from_id),
    git: git && { branch: git.branch, commit: git.commit_hash },
  };
}
