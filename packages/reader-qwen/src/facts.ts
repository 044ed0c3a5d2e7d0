// What a listing shows of a session.
import { basename, dirname } from 'node:path';
import type { FileSummaryRules, Sidecars, Summary } from '@turntail/core/jsonl';
import { quietScan, titleSource } from '@turntail/core/provider';
import type * as z from 'zod/mini';
import { isArchived, isSubagent, metaFileOf, subagentId } from './locate.ts';
import { commandOf, isExpansion, promptOf } from './prompts.ts';
import { DocumentHeader, metaIn, type QwenRecord } from './records.ts';

/** How much of a file's end is searched for the branch that was checked out last. */
const BRANCH_BYTES = 64 * 1024;

/** What the head and the tail of a session say. */
export interface Facts extends z.infer<typeof DocumentHeader> {
  hasRecord: true;
  hasReply: true;
  cwd: string;
  branch: string;
  forkedFrom: string;
  /** The last command before the first prompt. */
  command: QwenRecord;
  prompt: string;
  title: string;
}

/** The facts beside a document's messages. */
export const documentFacts = (fields: object): Partial<Facts> | undefined => DocumentHeader.safeParse(fields).data;

/** Qwen writes a title again after every 32 KiB, so the tail has it. */
export const summaryRules: FileSummaryRules<QwenRecord, Facts> = {
  markers: ['"custom_title"'],
  enough: (facts) => facts.prompt !== undefined,
  add(facts, { record }) {
    facts.hasRecord = true;
    facts.sessionId ??= record.sessionId;
    facts.startTime ??= record.timestamp;
    facts.cwd ??= record.cwd;
    facts.forkedFrom ??= record.forkedFrom?.sessionId;
    facts.branch = record.gitBranch ?? facts.branch;
    if (record.type === 'assistant') facts.hasReply = true;
    if (record.subtype === 'custom_title') facts.title = record.systemPayload?.customTitle;
    if (facts.prompt !== undefined) return;

    if (commandOf(record) !== undefined) facts.command = record;
    const text = promptOf(record)?.text;
    if (text === undefined) return;
    const typed = facts.command && isExpansion(record, facts.command) ? commandOf(facts.command) : undefined;
    facts.prompt = titleSource(typed ?? text);
  },
  async resolve(facts, journal, scan) {
    const tail = journal.backward(quietScan(scan), { start: Math.max(0, journal.size - BRANCH_BYTES) });
    for await (const { record } of tail) {
      facts.branch = record.gitBranch ?? facts.branch;
      break;
    }
  },
};

/** The time of a prompt, a response or a result. */
export const timeOf = ({ type, timestamp }: QwenRecord): string | undefined =>
  type === 'system' ? undefined : timestamp;

/** The session that a file's facts show. */
export function describe(facts: Partial<Facts>, { path, read }: Sidecars): Summary | undefined {
  const { sessionId, startTime, lastUpdated, cwd, branch, forkedFrom, title, prompt, hasRecord, hasReply } = facts;
  if (!hasRecord && sessionId === undefined) return undefined;
  const common = { cwd, createdAt: startTime, git: branch === undefined ? undefined : { branch } };
  if (isSubagent(path)) {
    const { agentType, description, toolUseId, parentAgentId } = read(metaFileOf(path), metaIn) ?? {};
    const session = basename(dirname(path));
    const parent = parentAgentId ? subagentId(session, parentAgentId) : session;
    return { ...common, title: description || prompt, parent, parentCall: toolUseId, agent: agentType };
  }
  return {
    ...common,
    id: sessionId,
    title: title || prompt,
    updatedAt: lastUpdated,
    folder: path.endsWith('.json') ? basename(dirname(dirname(path))) : undefined,
    archived: isArchived(path),
    forkedFrom,
    // A command alone makes a file.
    unlisted: prompt === undefined && !hasReply,
  };
}
