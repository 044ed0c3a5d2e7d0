import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { type Abortable, HistoryError, type Reader, type SessionRef } from '@turntail/core';
import { type ForkPlan, type ForkRules, forkRecords, openToFork, toJson, toJsonLines } from '@turntail/core/native';
import { activeBranch } from '../branch.ts';
import { isSubagent } from '../locate.ts';
import { actOf } from '../prompts.ts';
import { type ClaudeRecord, decode } from '../records.ts';

export type { ForkPlan } from '@turntail/core/native';

const RULES: ForkRules<ClaudeRecord> = {
  decode,
  branch: activeBranch,
  idOf: ({ uuid }) => uuid,
  roleOf(record) {
    const { body } = record;
    const act = actOf(record)?.kind;
    if (act === 'prompt') return 'prompt';
    const content = body?.type === 'user' ? body.message.content : undefined;
    const isResult = Array.isArray(content) && content.some((block) => block?.type === 'tool_result');
    return body?.type === 'assistant' || isResult || act === 'interrupt' ? 'work' : undefined;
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
