import { join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { Journal } from '@turntail/core/jsonl';
import { type Description, quietScan, type Scan, titleSource } from '@turntail/core/provider';
import type { History } from './history.ts';
import { isArchived, type RolloutFile } from './locate.ts';
import { type Access, parentOf } from './rollout.ts';
import { IndexLine } from './schemas.ts';

/** The first prompt is looked for until both of these are passed. Instructions and tool schemas precede it. */
const HEAD_BYTES = 512 * 1024;
const HEAD_LINES = 32;
/** How much of the end of the index is searched for a name. */
const INDEX_BYTES = 16 * 1024 * 1024;

/** What the start of a history says beyond its header. */
export interface Opening {
  prompt?: string;
  cwd?: string;
}

/** The file that holds the names of a root's threads. */
export const indexOf = ({ root }: RolloutFile): string => join(root, 'session_index.jsonl');

/** The name that a thread was last given, by the person or by Codex. An index that cannot be read costs only that. */
export async function readName(file: RolloutFile, access: Access, scan: Scan): Promise<string | undefined> {
  try {
    const index = new Journal(indexOf(file), { ...access, decode: (value) => IndexLine.safeParse(value).data });
    const range = { start: Math.max(0, index.size - INDEX_BYTES) };
    for await (const { record } of index.backward(quietScan(scan), range, file.thread)) {
      if (record.id === file.thread) return record.thread_name.trim();
    }
  } catch (error) {
    if (!(error instanceof HistoryError) || error.code === 'busy') throw error;
  }
  return undefined;
}

/** The first prompt of a history, and the directory of one whose header has none. */
export async function readOpening({ segments }: History, scan: Scan): Promise<Opening> {
  const enough = (offset: number, lines: number) => offset >= HEAD_BYTES && lines >= HEAD_LINES;
  let cwd: string | undefined;
  for (const { rollout, length } of segments.toReversed()) {
    for await (const { record } of rollout.journal.forward(quietScan(scan), { end: length }, enough)) {
      if (record.isBare && !rollout.isBare) continue;
      if (record.type === 'context') cwd ??= record.cwd;
      if (record.type === 'prompt') return { cwd, prompt: titleSource(record.text) };
    }
  }
  return { cwd };
}

/** A thread as a listing shows it. */
export function describe({ segments }: History, name: string | undefined, opening: Opening): Description {
  const [{ rollout }] = segments;
  const { thread, meta, path, journal } = rollout;
  const first = segments.findLast((segment) => segment.rollout.thread === thread)?.rollout;
  const parent = parentOf(meta);
  return {
    id: thread,
    cwd: meta?.cwd ?? opening.cwd,
    // A subagent that starts from a copy opens with its parent's prompt.
    title: name || (parent && meta?.forked_from_id ? undefined : opening.prompt),
    createdAt: first?.meta?.timestamp,
    updatedAt: journal.stats.mtimeMs,
    archived: isArchived(path),
    parent,
  };
}
