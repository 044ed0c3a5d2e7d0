// The `todo` table has a session's latest list, but an undo does not take that back. So the table only says whether there
// is a list and where to look, and the plan is that of the last call which is still on the branch.
import type { Bounds, PlanItem } from '@turntail/core';
import { quietScan, type Scan } from '@turntail/core/provider';
import type { Snapshot } from '@turntail/sqlite';
import { decode } from './decode.ts';
import type { StoredMessage } from './rows.ts';
import type { StoredSession } from './sessions.ts';
import { readCall } from './tools.ts';

/** When a session's list was last written, if it has one. 2.x has no such tool. */
export function planWrittenAt(snapshot: Snapshot, { id, layout }: StoredSession): number | undefined {
  if (layout.major !== 1 || !snapshot.columns('todo').has('time_created')) return undefined;
  const time = snapshot.row('SELECT time_created FROM todo WHERE session_id = ?', id)?.time_created;
  return typeof time === 'number' ? time : undefined;
}

/** The list of the first call that set one, among messages that come newest first and add their size to `scan`. */
export async function planIn(
  messages: AsyncIterable<StoredMessage>,
  scan: Scan,
  { planBytes }: Bounds,
): Promise<PlanItem[] | undefined> {
  const limit = scan.bytes + planBytes;
  for await (const stored of messages) {
    const mayHavePlan = stored.parts.some(({ data }) => `${data}`.includes('"todowrite"'));
    const parts = (mayHavePlan && decode(stored, quietScan(scan))?.parts) || [];
    const plan = parts.map((part) => (part.type === 'tool' ? readCall(part, '').plan : undefined)).findLast(Boolean);
    if (plan || scan.bytes > limit) return plan;
  }
  return undefined;
}
