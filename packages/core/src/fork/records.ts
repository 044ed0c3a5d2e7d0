import { clipId } from '../clip/entry.ts';
import { filesUnder } from '../files/confined.ts';
import type { Located } from '../formats/jsonl/any-journal.ts';
import { Journal } from '../formats/jsonl/journal.ts';
import { HistoryError } from '../model/errors.ts';
import type { Abortable } from '../model/options.ts';
import { createScan, type Scan } from '../provider/scan.ts';
import { noSuchTurn } from './fork.ts';

/** A plan is held in memory, whole. */
const MAX_BYTES = 512 * 1024 * 1024;

/** What is needed to cut a file of JSON lines at the end of a turn. */
export interface ForkRules<R> {
  decode(value: object, scan: Scan): R | undefined;
  /** The records of the active branch, newest first. */
  branch(journal: Journal<R>, scan: Scan): AsyncIterable<Located<R>>;
  /** The id of the entry that a record opens, if it opens one. */
  idOf(record: R): string | undefined;
  /** `prompt` opens a turn and `work` belongs to one. Any other record is kept only if work follows it. */
  roleOf(record: R): 'prompt' | 'work' | undefined;
}

/** The lines of the active branch through the end of a turn, oldest first and exactly as they are stored. */
export async function forkRecords<R>(
  path: string,
  turnId: string,
  rules: ForkRules<R>,
  { recordBytes, signal }: { recordBytes: number } & Abortable,
): Promise<Buffer[]> {
  const journal = new Journal(path, { files: filesUnder(), recordBytes, decode: rules.decode });
  let kept: { start: number; end: number }[] = [];
  let isReached = false;

  for await (const { record, start, end } of rules.branch(journal, createScan(signal))) {
    const role = isReached ? 'work' : rules.roleOf(record);
    if (role || kept.length > 0) kept.push({ start, end });
    isReached ||= clipId(rules.idOf(record) ?? '') === turnId;
    if (!isReached && role === 'prompt') kept = [];
  }
  if (!isReached) throw noSuchTurn(turnId);
  if (kept.reduce((bytes, { start, end }) => bytes + end - start, 0) > MAX_BYTES) {
    throw new HistoryError('too_large', 'This fork would hold more than 512 MiB. Fork at an earlier turn.');
  }
  return kept.reverse().map(({ start, end }) => journal.bytes(start, end));
}

/** Records as one file, each on a line of its own. */
export function toJsonLines(records: readonly (Buffer | string)[]): Uint8Array {
  const newline = Buffer.from('\n');
  const lines = records.map((record) => (typeof record === 'string' ? Buffer.from(record) : record));
  return Buffer.concat(lines.flatMap((line) => (line.at(-1) === newline[0] ? [line] : [line, newline])));
}

/** A stored value as JSON again. `JSON.parse` takes any depth, but `JSON.stringify` may not. */
export function toJson(value: object): string {
  try {
    return JSON.stringify(value);
  } catch {
    throw new HistoryError('too_large', 'A record of this session is nested too deep to copy. Use the agent itself.');
  }
}
