import { HistoryError } from '@turntail/core';
import { isUnwritten, Journal, misencoding } from '@turntail/core/jsonl';
import { quietScan, quote, type Scan } from '@turntail/core/provider';
import { CompressedJournal, type ZstdOptions } from '@turntail/core/zstd';
import type { RolloutFile } from './locate.ts';
import { type CodexRecord, decode } from './records.ts';
import type { Meta } from './schemas.ts';

/** Blank or torn lines that may precede the header. */
const HEADER_LINES = 4;

/** How one reader gets at files. */
export type Access = Omit<ZstdOptions<never>, 'decode'>;

/** A rollout that has been opened. */
export interface Rollout extends RolloutFile {
  journal: Journal<CodexRecord> | CompressedJournal<CodexRecord>;
  /** Its first header: subagents and legacy forks also copy their parent's. Undefined while that is being written. */
  meta?: Meta;
  /** Whether it is from before September 2025, and has no events. */
  isBare: boolean;
}

/** Reads a file's header. A file that starts with anything else is an error, never an empty session. */
export async function openRollout(file: RolloutFile, access: Access, scan: Scan): Promise<Rollout> {
  const options = { ...access, decode };
  const journal = new (file.path.endsWith('.zst') ? CompressedJournal : Journal)(file.path, options);
  for await (const { record } of journal.forward(quietScan(scan), {}, (_, lines) => lines >= HEADER_LINES)) {
    if (record.type === 'header') return { ...file, journal, meta: record.meta, isBare: record.isBare };
    break;
  }
  if (journal instanceof Journal && isUnwritten(journal)) return { ...file, journal, isBare: false };
  const why =
    misencoding(journal) ??
    "it does not start with a session header. It may be damaged, another agent's, or from a newer release.";
  throw new HistoryError('unsupported_format', `${quote(file.path)} is not a Codex rollout: ${why}`);
}

/** The thread that launched a subagent. One that Codex runs for itself, such as a review, may name none. */
export function parentOf(meta: Meta | undefined): string | undefined {
  const subagent = meta?.source?.subagent;
  if (!meta || (!subagent && meta.thread_source !== 'subagent')) return undefined;
  const spawner = typeof subagent === 'object' ? subagent.thread_spawn?.parent_thread_id : undefined;
  return meta.parent_thread_id ?? spawner ?? meta.forked_from_id ?? 'unknown';
}
