import type { PlanItem } from '@turntail/core';
import { planItem, quietScan, type Scan } from '@turntail/core/provider';
import { windowBytes } from './facts.ts';
import type { Log } from './log.ts';
import { type DshRecord, Todos } from './records.ts';

/** The plan in a call's input or a row's data. */
export const planIn = (value: unknown): PlanItem[] | undefined =>
  Todos.safeParse(value).data?.todos.map(({ content, status }) => planItem(content, status));

/** The list that dsh shows: the last one of the newest turn. The start of a turn clears it. */
export async function plan(log: Log<DshRecord>, scan: Scan): Promise<PlanItem[] | undefined> {
  const range = { start: Math.max(0, log.size - windowBytes(log.path)) };
  for await (const { record } of log.backward(quietScan(scan), range)) {
    if (record.type === 'turn/start') break;
    if (record.type === 'todo/write') return planIn(record.data);
  }
  return undefined;
}
