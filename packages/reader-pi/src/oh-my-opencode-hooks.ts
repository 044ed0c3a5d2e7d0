// When a Stop hook keeps the model going, its reason is stored as a plain user message. Only the record before it shows
// that: it counts how often the hook has done so in this turn.
import type { Journal, Located } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import { text } from '@turntail/fields';
import * as z from 'zod/mini';
import type { PiRecord } from './records.ts';

/** The custom record that Oh My OpenCode writes each time that the model stops. */
export const STOP_STATE = 'senpi.hooks.stop-state';
/** The fields that we read of that record. */
export const StopState = z.object({ data: z.object({ count: z.number(), turnKey: text }) });

/** More than such a record's line takes. */
const MAX_STATE_BYTES = 1024;
/** How far back the state before it is looked for. */
const MAX_STATE_DISTANCE = 8 * 1024 * 1024;

/** A record that may be a stop state. */
export interface StopRecord extends PiRecord {
  stopState?: z.infer<typeof StopState>['data'];
}

/** Whether a user message follows a stop at which the hook's count rose. */
export async function isHookFollowUp(
  { record, start }: Located<StopRecord>,
  journal: Journal<StopRecord>,
  scan: Scan,
): Promise<boolean> {
  async function stateBefore(end: number, distance: number): Promise<Located<StopRecord> | undefined> {
    const range = { start: Math.max(0, end - distance), end };
    for await (const located of journal.backward(quietScan(scan), range, `"${STOP_STATE}"`)) {
      if (located.record.stopState) return located;
    }
    return undefined;
  }

  const parent = await stateBefore(start, MAX_STATE_BYTES);
  const state = parent?.record.stopState;
  if (!parent || !state?.count || parent.record.id !== record.parentId) return false;
  const earlier = (await stateBefore(parent.start, MAX_STATE_DISTANCE))?.record.stopState;
  // A first block counts 1. A higher count with nothing to compare it to is left as a prompt.
  return earlier && earlier.turnKey === state.turnKey ? state.count > earlier.count : state.count === 1;
}
