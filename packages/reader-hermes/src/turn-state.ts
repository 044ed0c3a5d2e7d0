// Whether the turn is over with a reply.
import { awaitsSubagent, type SubagentNews } from '@turntail/core/provider';
import { type MessageRow, resultIn } from './records.ts';

/** The values of `finish_reason` that tell. Hermes sets the last three itself, when a check sends the model back to work. */
const ENDS_TURN = new Map<string | undefined, boolean>([
  ['stop', true],
  ['verification_required', false],
  ['verify_hook_continue', false],
  ['kanban_terminal_required', false],
]);
const REPORT = /^\[ASYNC DELEGATION [A-Z ]+— (\S+)\]/;

/**
 * Whether the turn ends with an assistant's row. `older` is the rows before it, newest first. A row with calls gets no mark:
 * the model goes on unless they were interrupted, which their outcomes show.
 */
export async function turnMarkOf(
  row: MessageRow,
  older: AsyncIterable<MessageRow>,
  isPrompt: (row: MessageRow) => boolean,
): Promise<boolean | undefined> {
  const mark = row.tool_calls ? undefined : ENDS_TURN.get(row.finishReason);
  return mark && !(await awaitsSubagent(older, (each) => (isPrompt(each) ? { isTurnStart: true } : newsIn(each))));
}

/** A background `delegate_task` returns an id at once, and its report comes later as a user row. */
function newsIn({ role, content = '' }: MessageRow): SubagentNews | undefined {
  if (role === 'user') return { reported: REPORT.exec(content)?.slice(1) };
  const result = role === 'tool' && content.includes('"delegation_id"') ? resultIn(content) : undefined;
  return result?.status === 'dispatched' && result.delegation_id ? { launched: [result.delegation_id] } : undefined;
}
