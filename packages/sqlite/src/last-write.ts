import type { Stats } from 'node:fs';
import { mayHavePendingCommit, StatSnapshot, statOf } from '@turntail/core/jsonl';

/** A status that only a write changes. Merely connecting can make an empty log, and can touch a file's change time. */
function statOfWrites(path: string): Stats | undefined {
  const stats = statOf(path);
  return stats?.size ? Object.assign(stats, { ctimeMs: stats.mtimeMs }) : undefined;
}

/** A snapshot of a database and its log, or undefined while their last commit may not be readable yet. */
export function settledWrite(path: string, log: string): StatSnapshot | undefined {
  const snapshot = new StatSnapshot({ stat: statOfWrites });
  snapshot.add(path);
  snapshot.add(log);
  const written = [...snapshot.statuses.values()].flatMap(({ stats }) => stats ?? []);
  return written.length === 0 || written.some(mayHavePendingCommit) ? undefined : snapshot;
}
