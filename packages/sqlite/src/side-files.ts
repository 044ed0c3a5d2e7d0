import { accessSync, constants, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { HistoryError } from '@turntail/core';
import { statOf } from '@turntail/core/jsonl';
import { quote } from '@turntail/core/provider';

/** Throws if opening a database would hang on one of its side files, or would create ones that its owner cannot write to. */
export function checkSideFiles(path: string, stats: Stats): void {
  const [wal, shm] = ['-wal', '-shm', '-journal'].map((suffix) => {
    const side = statOf(path + suffix);
    if (!side || side.isFile()) return side;
    throw new HistoryError('unsupported_format', `${quote(path + suffix)} is not a regular file. Remove it.`);
  });

  // Even a read-only connection creates these two, and the owner cannot write while they are another user's.
  // SQLite hands those that root creates to the database's owner.
  const user = process.geteuid?.();
  if ((wal && shm) || !user || user === stats.uid || !isWritable(dirname(path))) return;
  throw new HistoryError(
    'access_denied',
    `${quote(path)} belongs to another user, and opening it now would leave files that stop its owner from writing. Run as that user, or read it while the agent runs.`,
  );
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
