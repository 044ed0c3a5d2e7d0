import type { AnyJournal } from '@turntail/core/jsonl';
import type { Approval, Scan } from '@turntail/core/provider';
import { belongsTo } from './branch.ts';
import type { CopilotRecord } from './records.ts';

/** How far from the end a request is looked for. */
const MAX_DISTANCE = 1024 * 1024;
/** No request outlives these. */
const ENDINGS = new Set(['abort', 'session.resume', 'session.shutdown']);

/** The first unanswered request for permission. A subagent's counts too, since its parent's turn stands still meanwhile. */
export async function approval(journal: AnyJournal<CopilotRecord>, scan: Scan): Promise<Approval | undefined> {
  const answered = new Set<string | undefined>();
  let first: Approval | undefined;
  for await (const { record, start } of journal.backward(scan)) {
    if (ENDINGS.has(record.type) || journal.stats.size - start > MAX_DISTANCE) break;
    if (record.type === 'permission.completed') answered.add(record.data.requestId);
    if (record.type === 'permission.requested' && !answered.has(record.data.requestId)) {
      first = { id: record.id, at: record.timestamp };
    }
    // The main agent asks only about the calls of its newest response.
    if (record.type === 'assistant.message' && belongsTo(record, undefined)) break;
  }
  return first;
}
