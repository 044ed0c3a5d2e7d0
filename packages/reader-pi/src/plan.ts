// The last snapshot of a plan on the active branch. It can lie any distance from the end, or not exist.
import type { PlanItem } from '@turntail/core';
import { isSameFile, isUnchanged, type Journal } from '@turntail/core/jsonl';
import { quietScan, type Scan } from '@turntail/core/provider';
import { activeBranch } from './branch.ts';
import type { PiRecord } from './records.ts';

/** How many sessions' plans a reader keeps. */
const MAX_KEPT = 64;

/** A record that may be a snapshot of the plan. */
export interface PlanRecord extends PiRecord {
  plan?: PlanItem[] | 'invalid';
}

/** What a search found, which holds for every branch that passes through the record at which it began. */
interface Finding {
  stats: Journal<PlanRecord>['stats'];
  from?: { at: number; seal: string };
  plan?: PlanItem[];
  /** How many invalid snapshots are newer than the plan. */
  invalid: number;
}

/**
 * Makes one reader's `plan`, for snapshots whose lines hold `marker`. It keeps what it has found, so that an older
 * page or a feed's check searches only what was appended since.
 */
export function planFinder(marker: string) {
  const findings = new Map<string, Finding>();
  return async (journal: Journal<PlanRecord>, scan: Scan): Promise<PlanItem[] | undefined> => {
    const known = findings.get(journal.path);
    const finding = await search(
      journal,
      marker,
      quietScan(scan, 'links'),
      known && holds(known, journal) ? known : undefined,
    );
    findings.delete(journal.path);
    findings.set(journal.path, finding);
    for (const path of findings.keys()) if (findings.size > MAX_KEPT) findings.delete(path);
    for (let count = 0; count < finding.invalid; count++) scan.note('invalid_plan');
    return finding.plan;
  };
}

function holds({ stats, from }: Finding, journal: Journal<PlanRecord>): boolean {
  const hasGrown = isSameFile(stats, journal.stats) && journal.size > stats.size;
  return isUnchanged(stats, journal.stats) || (hasGrown && !!from && journal.seal({ at: from.at }) === from.seal);
}

async function search(journal: Journal<PlanRecord>, marker: string, scan: Scan, known?: Finding): Promise<Finding> {
  const finding: Finding = { stats: journal.stats, invalid: 0 };
  /** The walk goes on at least as far as this: to where the last search began, or to a record that may be a snapshot. */
  let goal = known?.from?.at ?? Infinity;
  for await (const { record, start } of activeBranch(journal, scan)) {
    finding.from ??= { at: start, seal: journal.seal({ at: start }) };
    if (start === known?.from?.at) return { ...finding, plan: known.plan, invalid: finding.invalid + known.invalid };
    if (record.plan === 'invalid') finding.invalid++;
    else if (record.plan) return { ...finding, plan: record.plan };
    if (start > goal) continue;
    goal = await lastSnapshotBefore(journal, marker, scan, start);
    if (goal < 0) break;
  }
  return finding;
}

/** Raw bytes are searched, so a session without a plan is not parsed. Gives -1 if there is none. */
async function lastSnapshotBefore(journal: Journal<PlanRecord>, marker: string, scan: Scan, end: number) {
  for await (const { record, start } of journal.backward(scan, { end }, marker)) if (record.plan) return start;
  return -1;
}
