// A subagent has no file of its own. It is found by the events that start and end it in its parent's.
import { DEFAULT_BOUNDS, HistoryError } from '@turntail/core';
import { type AnyJournal, type Candidate, Journal, type Lookup } from '@turntail/core/jsonl';
import { quietScan } from '@turntail/core/provider';
import { parts } from './entries.ts';
import { sessionAt, subagentId } from './layout.ts';
import { type CopilotRecord, decode, type EventOf } from './records.ts';

/** The subagents in a session's file. Only the lines that start or end one are parsed. */
export async function subagentsIn(path: string, { files, scan }: Lookup): Promise<Candidate[]> {
  const session = sessionAt(path);
  if (session === undefined || path.endsWith('.json')) return [];
  const starts: EventOf<'subagent.started'>[] = [];
  const endTimes = new Map<string, string | undefined>();
  try {
    const journal = new Journal(path, { files, decode, recordBytes: DEFAULT_BOUNDS.recordBytes, once: true });
    for await (const { record } of journal.backward(quietScan(scan), {}, '"subagent.')) {
      if (record.type === 'subagent.started') starts.push(record);
      const isEnd = record.type === 'subagent.completed' || record.type === 'subagent.failed';
      if (isEnd && !endTimes.has(record.data.toolCallId)) endTimes.set(record.data.toolCallId, record.timestamp);
    }
  } catch (error) {
    // The parent's own listing says what is wrong with it.
    if (!(error instanceof HistoryError)) throw error;
  }

  const calls = new Map(starts.map(({ agentId, data }) => [agentId, data.toolCallId]));
  return starts.map(({ agentId, timestamp, data }) => {
    const { toolCallId: call, agentName, agentDisplayName, agentDescription, parentId } = data;
    const outer = parentId && calls.get(parentId);
    return {
      path,
      id: subagentId(session, call),
      summary: {
        // Before subagents had ids, the description was that of their kind and not of their task.
        title: (agentId && agentDescription) || agentDisplayName,
        createdAt: timestamp,
        updatedAt: endTimes.get(call),
        parent: outer ? subagentId(session, outer) : session,
        parentCall: call,
        agent: agentName,
        forkedFrom: undefined,
      },
      parts: (journal: AnyJournal<CopilotRecord>, walking, from) => parts(journal, walking, from, { call, agentId }),
    } satisfies Candidate;
  });
}
