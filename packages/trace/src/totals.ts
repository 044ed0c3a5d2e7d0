import type { Action, Confidence, Mark, TraceEvent, TraceStats } from './model.ts';

const CHURN_EDITS = 3;

/** Adds up a trace's events and marks. */
export function totalsOf(events: TraceEvent[], marks: Mark[]): TraceStats {
  const touched = new Set<string>();
  const seen = new Set<string>();
  const readSinceEdit = new Set<string>();
  const edits = new Map<string, number>();
  const reads = { all: 0, again: 0, weak: 0 };
  for (const { path, touch, weak } of events.flatMap(({ targets }) => targets)) {
    touched.add(path);
    if (touch === 'hit') continue;
    seen.add(path);
    if (touch === 'edit') {
      edits.set(path, (edits.get(path) ?? 0) + 1);
      readSinceEdit.delete(path);
      continue;
    }
    reads.all++;
    if (weak) reads.weak++;
    if (readSinceEdit.has(path)) reads.again++;
    readSinceEdit.add(path);
  }

  const failed = events.filter(({ isError }) => isError);
  const firstEdit = events.find(({ targets }) => targets.some(({ touch }) => touch === 'edit'));
  const unverified = events.slice(events.findLastIndex(({ action }) => action === 'verify') + 1);
  const editCounts = [...edits.values()];
  const marked = (type: Mark['type']) => marks.filter((mark) => mark.type === type).length;
  return {
    filesInRepo: 0,
    fovea: seen.size,
    parafovea: touched.size - seen.size,
    edited: edits.size,
    eventsBeforeFirstEdit: firstEdit?.seq ?? events.length,
    regressionRate: reads.all && reads.again / reads.all,
    errorRate: events.length && failed.length / events.length,
    actions: byAction(events),
    errors: byAction(failed),
    maxEditsPerFile: editCounts.reduce((max, count) => Math.max(max, count), 0),
    churnFiles: editCounts.filter((count) => count >= CHURN_EDITS).length,
    userTurns: marked('user-message'),
    compactions: marked('compaction'),
    subagents: marked('subagent'),
    resultBytes: events.reduce((sum, { resultBytes }) => sum + resultBytes, 0),
    editsAfterLastVerify: byAction(unverified).edit,
    observability: { reads: readConfidence(reads), errors: errorConfidence(events) },
  };
}

function byAction(events: TraceEvent[]): Record<Action, number> {
  const counts = { search: 0, read: 0, edit: 0, exec: 0, verify: 0, other: 0 };
  for (const { action } of events) counts[action]++;
  return counts;
}

function readConfidence({ all, weak }: { all: number; weak: number }): Confidence {
  if (!all) return 'unavailable';
  return weak ? 'estimated' : 'exact';
}

function errorConfidence(events: TraceEvent[]): Confidence {
  if (events.every(({ outcomeKnown }) => outcomeKnown)) return 'exact';
  return events.some(({ outcomeKnown }) => outcomeKnown) ? 'estimated' : 'unavailable';
}
