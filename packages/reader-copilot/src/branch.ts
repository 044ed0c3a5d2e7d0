// A rewind rewrites the file, so file order is the conversation. A subagent's events lie among its parent's.
import type { AnyJournal, Located } from '@turntail/core/jsonl';
import type { Lookback, Position, Scan } from '@turntail/core/provider';
import { argumentsIn, type CopilotRecord, type Event, isEvent } from './records.ts';

/** The records before one, newest first. */
export type Older = Lookback<Located<CopilotRecord>>['older'];

/** A subagent: the call that launched it, and its own id where the release gives it one. */
export interface Subagent {
  call: string;
  agentId?: string;
}

/** Whether an event is one of a subagent's or, without one, of the main conversation. */
export function belongsTo({ agentId, data }: Event, subagent: Subagent | undefined): boolean {
  if (!subagent) return agentId === undefined && data.parentToolCallId === undefined;
  return agentId === undefined ? data.parentToolCallId === subagent.call : agentId === subagent.agentId;
}

/**
 * The events of a subagent, newest first. Only the lines that name it are parsed. One without an id of its own has no prompt
 * either, so that is taken from the call.
 */
export async function* subagentRecords(
  journal: AnyJournal<CopilotRecord>,
  scan: Scan,
  from: Position | undefined,
  subagent: Subagent,
): AsyncGenerator<Located<CopilotRecord>> {
  const { call, agentId } = subagent;
  for await (const located of journal.backward(scan, { end: from?.at }, JSON.stringify(agentId ?? call))) {
    const { record } = located;
    if (record.type === 'subagent.started' && agentId !== undefined && record.agentId === agentId) return;
    if (isEvent(record) && belongsTo(record, subagent)) yield located;
    if (record.type !== 'assistant.message') continue;

    const launch = record.data.toolRequests?.find((request) => request?.toolCallId === call);
    if (!launch) continue;
    const data = { content: argumentsIn(launch.arguments)?.prompt ?? '', parentToolCallId: call };
    yield { ...located, record: { type: 'user.message', id: record.id, timestamp: record.timestamp, data } };
    return;
  }
}
