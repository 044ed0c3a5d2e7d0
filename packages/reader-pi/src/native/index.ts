import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { type Abortable, HistoryError, type Reader, type SessionRef } from '@turntail/core';
import { type ForkPlan, type ForkRules, forkRecords, openToFork, toJsonLines } from '@turntail/core/native';
import { activeBranch } from '../branch.ts';
import { decode, type PiRecord } from '../records.ts';

export type { ForkPlan } from '@turntail/core/native';

const RULES: ForkRules<PiRecord> = {
  decode,
  branch: activeBranch,
  idOf: ({ id }) => id,
  roleOf({ message }) {
    if (message?.role === 'user') return 'prompt';
    return message?.role === 'assistant' || message?.role === 'toolResult' ? 'work' : undefined;
  },
};

/**
 * Plans a new Pi session that holds the active branch through the end of a finished turn. Nothing is written. The
 * file holds the hidden records too, such as the system prompt and reasoning. Resume it with `pi --session ID`.
 */
export async function forkAt(
  reader: Reader,
  ref: SessionRef,
  turnId: string,
  options: Abortable = {},
): Promise<ForkPlan> {
  const session = await openToFork('pi', reader, ref, turnId, options);
  // Only records from before version 2 have no id, and their entries are named by offset.
  if (turnId.startsWith('@')) {
    throw new HistoryError(
      'unsupported_format',
      "This session is in Pi's first format. Open it in Pi once to upgrade it.",
    );
  }
  const [parentSession = ''] = session.paths;
  const { cwd } = await session.describe(options);
  const records = await forkRecords(parentSession, turnId, RULES, { ...reader.source.bounds, ...options });

  const [id, timestamp] = [randomUUID(), new Date().toISOString()];
  // Version 2 differs from 3 only in one role's name, and Pi upgrades it as it opens the file.
  const version = records.some((line) => line.includes('"role":"hookMessage"')) ? 2 : 3;
  const header = JSON.stringify({ type: 'session', version, id, timestamp, cwd, parentSession });
  const path = join(dirname(parentSession), `${timestamp.replace(/[:.]/g, '-')}_${id}.jsonl`);
  return { id, files: [{ path, bytes: toJsonLines([header, ...records]) }] };
}
