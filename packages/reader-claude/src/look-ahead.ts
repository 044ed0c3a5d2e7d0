// What some records mean shows only in the few that follow them.
import type { Journal, Located } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import { textOf } from './content.ts';
import { PLAN_OPENING } from './injected.ts';
import { type Act, actOf } from './prompts.ts';
import { type ClaudeRecord, isBoundary, isFiller, resultsIn } from './records.ts';
import { shellOutputIn } from './results.ts';
import { isEvent } from './turn-state.ts';

/** Hidden records of 100 KB can lie between a command and its reply. */
const REACH_BYTES = 1024 * 1024;

/** A reply after one of these commands belongs to work that was already under way. */
const NEVER_ANSWERED = /^\/(?:clear|compact|exit|login|resume)(?: |$)/;

type Command = Extract<Act, { text: string }>;

/** The chain records of the main conversation from an offset on. */
async function* recordsFrom(journal: Journal<ClaudeRecord>, scan: Scan, start: number): AsyncGenerator<ClaudeRecord> {
  for await (const { record } of journal.forward(quietScan(scan), { start }, (at) => at - start > REACH_BYTES)) {
    if (record.uuid && !record.isSidechain) yield record;
  }
}

/** Whether a record is a local or `!` command, which does not say if the model answers it. */
export function isOpenCommand({ body }: ClaudeRecord, act: Act | undefined): act is Command {
  if (body?.type !== 'user' || !act || act.kind === 'interrupt') return false;
  if (act.kind === 'command') return act.text.startsWith('/') && !NEVER_ANSWERED.test(act.text);
  return act.text.startsWith('!') && textOf(body.message.content).includes('<bash-input>');
}

/**
 * A local command that the model answers is a prompt. A `!` command gets its output, and ends its turn if it has finished
 * with no reply.
 */
export async function settleCommand(
  journal: Journal<ClaudeRecord>,
  scan: Scan,
  { end }: Located<ClaudeRecord>,
  command: Command,
): Promise<{ act: Act; endsTurn?: true }> {
  let printed: ReturnType<typeof shellOutputIn>;
  for await (const record of recordsFrom(journal, scan, end)) {
    const { body } = record;
    if (isFiller(record) || isBoundary(record) || isEvent(record) || actOf(record) || resultsIn(record).length > 0)
      break;
    if (body?.type === 'assistant') return { act: { omitted: [], ...command, ...printed, kind: 'prompt' } };
    if (body?.type === 'user' && command.kind === 'prompt') printed ??= shellOutputIn(textOf(body.message.content));
  }
  return printed ? { act: { ...command, ...printed }, endsTurn: true } : { act: command };
}

/** Whether the root at an offset follows a clear. Any other root is a first prompt that was rewound and sent again. */
export async function startsAfterClear(journal: Journal<ClaudeRecord>, scan: Scan, start: number): Promise<boolean> {
  for await (const record of recordsFrom(journal, scan, start)) {
    const { body } = record;
    const hook = body?.type === 'progress' ? body.data : body?.type === 'attachment' ? body.attachment : undefined;
    if (hook?.hookName === 'SessionStart:clear') return true;
    if (body?.type === 'assistant') return false;

    const act = actOf(record);
    if (act?.kind === 'command' && /^\/clear(?: |$)/.test(act.text)) return true;
    // Accepting a plan can clear the context.
    if (act?.kind === 'prompt') return act.text.startsWith(PLAN_OPENING);
  }
  return false;
}
