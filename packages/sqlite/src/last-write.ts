import { statOf } from '@turntail/core/jsonl';

/** A commit becomes visible only some time after it is written, and that changes no file's status. */
const SETTLED_MS = 5000;

/** Names the last write to a database and its log, once that is old enough for its commit to be visible. */
export function settledWrite(path: string, log: string): string | undefined {
  // A reader makes an empty log as it connects.
  const written = [statOf(path), statOf(log)].flatMap((stats) => (stats?.size ? stats : []));
  if (written.length === 0 || written.some(({ mtimeMs }) => Date.now() - mtimeMs < SETTLED_MS)) return undefined;
  return written.map(({ dev, ino, size, mtimeMs }) => `${dev} ${ino} ${size} ${mtimeMs}`).join();
}
