import type { PlanItem } from '@turntail/core';
import type { Snapshot } from '@turntail/sqlite';
import type { Ledger } from './ledger.ts';
import { PLAN_REACH, queriesFor } from './queries.ts';
import { isModelOnly, MessageRow, resultIn } from './records.ts';
import { planIn } from './tools.ts';

/** The list in a conversation's latest result of `todo`. Its ledger, if it needs one, must have found the copies. */
export function currentPlan(snapshot: Snapshot, id: string, ledger: Ledger | undefined): PlanItem[] | undefined {
  const { todoResultsOf, todoResultsAmong, message } = queriesFor(snapshot);
  const candidates = ledger
    ? snapshot.rows(todoResultsAmong, JSON.stringify(newestIds(snapshot, ledger)))
    : snapshot.rows(todoResultsOf, id);
  for (const candidate of candidates) {
    const at = Number(candidate.id);
    const row = ledger?.copies?.dropped.has(at) ? undefined : MessageRow.safeParse(snapshot.row(message, at)).data;
    const plan = row?.content && !isModelOnly(row) && planIn(resultIn(row.content));
    if (plan) return plan;
  }
  return undefined;
}

function newestIds(snapshot: Snapshot, ledger: Ledger): number[] {
  const ids: number[] = [];
  for (const id of ledger.below(snapshot, Infinity)) if (ids.push(id) === PLAN_REACH) break;
  return ids;
}
