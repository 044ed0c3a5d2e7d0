import { HistoryError } from '@turntail/core';
import type { FileSummaryRules, Summary } from '@turntail/core/jsonl';
import { titleSource } from '@turntail/core/provider';
import { sessionNamedBy } from './locate.ts';
import { readPrompt } from './prompts.ts';
import type { PiRecord } from './records.ts';

const NEWEST_VERSION = 3;

/** What the head and the tail of a session say. */
export interface Facts {
  header: PiRecord;
  /** It has a message in a tree, so it is Pi's even if its header is damaged. */
  hasTree: true;
  prompt: string;
  name: string;
  /** The relative of Pi that wrote it, where its first records show that. */
  author: 'omp' | 'omo';
}

/** A name is written once, wherever the session then ended, so the whole file is searched. Of a huge one, the last MiB is. */
export const summaryRules: FileSummaryRules<PiRecord, Facts> = {
  markers: ['_info"'],
  tailBytes: 1024 * 1024,
  searchesWholeFile: true,
  enough: (facts) => facts.prompt !== undefined,
  add(facts, { record }) {
    const { type, message } = record;
    if (type === 'session' && record.timestamp) facts.header ??= record;
    if (type === 'session_info') facts.name = record.name?.trim();
    if (type === 'title') facts.author = 'omp';
    if (record.customType === 'pi-rules.scan') facts.author ??= 'omo';
    if (message && record.parentId !== undefined) facts.hasTree = true;
    if (message?.role === 'user') {
      facts.prompt ??= titleSource(readPrompt(message.content).text) || undefined;
    }
  },
};

/** The session that a file's facts show. */
export function describe({ header, hasTree, name, prompt, author }: Partial<Facts>): Summary | undefined {
  if (!header && !hasTree) return undefined;
  const version = header?.version ?? 1;
  if (version > NEWEST_VERSION) {
    throw new HistoryError(
      'unsupported_format',
      `This session has Pi's format version ${version}, and we read up to ${NEWEST_VERSION}. Upgrade @turntail/reader-pi.`,
    );
  }
  return {
    id: header?.id,
    cwd: header?.cwd,
    createdAt: header?.timestamp,
    forkedFrom: header?.parentSession && sessionNamedBy(header.parentSession),
    title: name || prompt,
    author: author ?? 'pi',
  };
}

/** The time of a message or a compaction. A name, a label or a change of model is no activity. */
export const timeOf = ({ type, timestamp }: PiRecord): string | undefined =>
  type === 'message' || type === 'compaction' ? timestamp : undefined;
