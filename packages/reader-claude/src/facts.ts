// A transcript has no header, so what a listing shows is gathered from its first and last records.

import type { FileSummaryRules, Summary } from '@turntail/core/jsonl';
import { titleSource } from '@turntail/core/provider';
import { actOf } from './prompts.ts';
import type { ClaudeRecord } from './records.ts';

/** What the head and the tail of a transcript say. */
export interface Facts {
  /** It has a record that only Claude Code writes. */
  recognised: true;
  /** Its first record that is part of a chain. A file may hold only metadata. */
  first: Pick<ClaudeRecord, 'sessionId' | 'sessionKind' | 'timestamp' | 'isSidechain'>;
  cwd: string;
  relocatedCwd: string;
  prompt: string;
  aiTitle: string;
  customTitle: string;
  /** The last `continued-in` record: whom it names, and where it ends. */
  continuedIn: { id: string; end: number };
}

/** Records that can open a transcript and carry no `sessionId`. */
const OPENERS = new Set(['summary', 'file-history-snapshot']);

/** Titles are appended again every so often, so the tail nearly always has the current one. */
export const summaryRules: FileSummaryRules<ClaudeRecord, Facts> = {
  markers: ['Title"', 'Cwd"', 'InSessionId"'],
  enough: (facts) => facts.prompt !== undefined && facts.cwd !== undefined,
  add(facts, { record, end }) {
    const { uuid, parentUuid, sessionId, sessionKind, timestamp, isSidechain, body } = record;
    const isChained = uuid !== undefined && (parentUuid !== undefined || body !== undefined);
    if (isChained || sessionId || OPENERS.has(record.type)) facts.recognised = true;
    if (isChained) facts.first ??= { sessionId, sessionKind, timestamp, isSidechain };
    if (isChained) facts.cwd ??= record.cwd;

    if (body?.type === 'custom-title') facts.customTitle = body.customTitle;
    if (body?.type === 'ai-title') facts.aiTitle = body.aiTitle;
    if (body?.type === 'relocated') facts.relocatedCwd = body.relocatedCwd;
    if (body?.type === 'continued-in') facts.continuedIn = { id: body.continuedInSessionId, end };

    const act = facts.prompt === undefined && isSidechain === facts.first?.isSidechain ? actOf(record) : undefined;
    if (act?.kind === 'prompt' && act.text) facts.prompt = titleSource(act.text);
  },
};

/** The session that a transcript's facts show. */
export function describe(facts: Partial<Facts>): Summary | undefined {
  if (!facts.recognised) return undefined;
  const { first } = facts;
  return {
    id: first?.sessionId,
    cwd: facts.relocatedCwd ?? facts.cwd,
    title: facts.customTitle || facts.aiTitle || facts.prompt,
    createdAt: first?.timestamp,
    // A subagent's records carry its parent's id.
    parent: first?.isSidechain ? first.sessionId : undefined,
    unlisted: !first,
  };
}
