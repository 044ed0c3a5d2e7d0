import { HistoryError } from '@turntail/core';
import { Journal, misencoding } from '@turntail/core/jsonl';
import { quietScan, quote, type Scan } from '@turntail/core/provider';
import { CompressedJournal, type ZstdOptions } from '@turntail/core/zstd';
import type { RolloutFile } from './locate.ts';
import { type CodexRecord, decode } from './records.ts';
import type { Meta } from './schemas.ts';
import { skimHeader } from './skim-header.ts';

/** How many lines are searched for the header, since blank or torn ones may precede it. */
const MAX_HEADER_LINES = 4;

const INTERNAL_PURPOSES = new Set<string | undefined>(['memory_consolidation', 'compact', 'guardian']);

/** What a journal needs to open a file: the folders that are allowed, the size limit and the cache of expanded text. */
export type FileAccess = Omit<ZstdOptions<never>, 'decode'>;

/** A rollout that has been opened. */
export interface Rollout extends RolloutFile {
  journal: Journal<CodexRecord> | CompressedJournal<CodexRecord>;
  /** Its first header: subagents and legacy forks also copy their parent's. Undefined while that is being written. */
  meta?: Meta;
  /** The offset at which that header ends. */
  headerEnd?: number;
  /** Whether it is from before September 2025, and has no events. */
  isBare: boolean;
}

/** Opens a file, and reads none of its records. */
export const journalOf = ({ path }: RolloutFile, access: FileAccess): Rollout['journal'] =>
  new (path.endsWith('.zst') ? CompressedJournal : Journal)(path, { decode, skim: skimHeader, ...access });

/** Reads a file's header. A file that starts with anything else is an error, never an empty session. */
export async function openRollout(file: RolloutFile, access: FileAccess, scan: Scan): Promise<Rollout> {
  const journal = journalOf(file, access);
  for await (const { record, end } of journal.forward(quietScan(scan), {}, (_, lines) => lines >= MAX_HEADER_LINES)) {
    if (record.type === 'header') return { journal, meta: record.meta, headerEnd: end, isBare: record.isBare, ...file };
    break;
  }
  if (journal instanceof Journal && journal.isUnwritten()) return { journal, isBare: false, ...file };
  const why =
    misencoding(journal) ??
    "it does not start with a session header. It may be damaged, another agent's, or from a newer release.";
  throw new HistoryError('unsupported_format', `${quote(file.path)} is not a Codex rollout: ${why}`);
}

/** Whether Codex runs a thread for its own upkeep, such as tidying its memories. Nobody typed such a thread's prompts. */
export function isInternal(meta: Meta | undefined): boolean {
  const { internal, subagent } = meta?.source ?? {};
  const purpose = typeof subagent === 'object' ? subagent.other : subagent;
  return Boolean(internal) || INTERNAL_PURPOSES.has(purpose) || INTERNAL_PURPOSES.has(meta?.thread_source);
}

/** The thread that launched a subagent. One that Codex runs for itself, such as a review, may name none. */
export function parentOf(meta: Meta | undefined): string | undefined {
  const subagent = meta?.source?.subagent;
  if (!meta || (!subagent && meta.thread_source !== 'subagent' && !isInternal(meta))) return undefined;
  const spawner = typeof subagent === 'object' ? subagent.thread_spawn?.parent_thread_id : undefined;
  return meta.parent_thread_id ?? spawner ?? meta.forked_from_id ?? 'unknown';
}
