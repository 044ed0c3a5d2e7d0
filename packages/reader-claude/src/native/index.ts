import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { type Abortable, HistoryError, type Reader, type SessionRef } from '@turntail/core';
import { type ForkPlan, type ForkRules, forkRecords, openToFork, toJson, toJsonLines } from '@turntail/core/native';
import { activeBranch } from '../branch.ts';
import { isSubagent } from '../locate.ts';
import { isOpenCommand, settleCommand } from '../look-ahead.ts';
import { actOf, feedbackOf } from '../prompts.ts';
import { type ClaudeRecord, decode, resultsIn } from '../records.ts';

export type { ForkPlan } from '@turntail/core/native';

/** A record, and whether it opens a turn. */
type ForkRecord = ClaudeRecord & { isPrompt?: boolean };

const RULES: ForkRules<ForkRecord> = {
  decode,
  async *branch(journal, scan) {
    for await (const located of activeBranch(journal, scan)) {
      const { record } = located;
      const stored = actOf(record) ?? feedbackOf(record);
      const act = isOpenCommand(record, stored) ? (await settleCommand(journal, scan, located, stored)).act : stored;
      yield { ...located, record: { ...record, isPrompt: act?.kind === 'prompt' } };
    }
  },
  idOf: ({ uuid }) => uuid,
  roleOf(record) {
    if (record.isPrompt) return 'prompt';
    const isWork = record.body?.type === 'assistant' || resultsIn(record).length > 0;
    return isWork || actOf(record)?.kind === 'interrupt' ? 'work' : undefined;
  },
};

/**
 * Plans a new Claude Code session that holds the active branch through the end of a finished turn. Nothing is written.
 * The file holds the hidden records too, such as injected context and reasoning. Resume it with `claude --resume ID`.
 */
export async function forkAt(
  reader: Reader,
  ref: SessionRef,
  turnId: string,
  options: Abortable = {},
): Promise<ForkPlan> {
  const session = await openToFork('claude', reader, ref, turnId, options);
  const [original = ''] = session.paths;
  if (isSubagent(original)) {
    throw new HistoryError('invalid_argument', "Claude Code cannot resume a subagent's session. Fork its parent.");
  }
  const records = await forkRecords(original, turnId, RULES, { ...reader.source.bounds, ...options });

  const id = randomUUID();
  // `sessionKind` marks the continuation of another file, which a fork is not.
  const adopt = (line: Buffer) => toJson({ ...JSON.parse(line.toString()), sessionId: id, sessionKind: undefined });
  return { id, files: [{ path: join(dirname(original), `${id}.jsonl`), bytes: toJsonLines(records.map(adopt)) }] };
}
