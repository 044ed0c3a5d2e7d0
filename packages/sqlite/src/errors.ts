import { HistoryError } from '@turntail/core';
import { quote, type Scan } from '@turntail/core/provider';

/** Throws the `not_found` error of a session that was in a database when it was opened. */
export function sessionDeleted(path: string, id?: string): never {
  const session = id === undefined ? 'The session' : `Session ${quote(id)}`;
  throw new HistoryError('not_found', `${session} was deleted from ${quote(path)}. List the sessions again.`);
}

/** Reports a `HistoryError` as a problem with one database. Any other error is a bug, and is thrown again. */
export function reportProblem(error: unknown, scan: Scan): undefined {
  if (!(error instanceof HistoryError)) throw error;
  scan.report(error);
}

/** Turns an error from SQLite into one that says what to do. Any other error is returned as it is. */
export function explain(cause: unknown, path: string): unknown {
  const code: unknown = (cause as { code?: unknown } | undefined)?.code;
  if (typeof code !== 'string' || !code.startsWith('SQLITE_')) return cause;
  const where = quote(path);
  const failure = (kind: HistoryError['code'], message: string) => new HistoryError(kind, message, { cause });

  if (/^SQLITE_(BUSY|LOCKED|PROTOCOL|SCHEMA|READONLY_(RECOVERY|CANTINIT|DBMOVED)|IOERR_SHORT_READ)/.test(code)) {
    return failure('busy', `${where} is locked by the program that writes it (${code}). Try again.`);
  }
  if (code === 'SQLITE_READONLY_ROLLBACK') {
    return failure('busy', `${where} has an unfinished write. Start the agent once, so that it can recover.`);
  }
  if (code.startsWith('SQLITE_READONLY')) {
    return failure(
      'access_denied',
      `${where} is in a read-only folder, and SQLite needs its -wal and -shm files there. Read it while the agent runs, or copy it to a folder that you can write to.`,
    );
  }
  if (/^SQLITE_(CANTOPEN|PERM)/.test(code)) {
    return failure(
      'access_denied',
      `SQLite could not open ${where} or its -wal and -shm files. Run as the user who owns them, or copy them to a folder that you can write to.`,
    );
  }
  if (code === 'SQLITE_NOTADB') {
    return failure('unsupported_format', `${where} is not a SQLite database, or is encrypted. Check the path.`);
  }
  if (code.startsWith('SQLITE_ERROR')) {
    // Other messages can quote what the store holds.
    const detail = /no such (table|column): [\w.]+/.exec(String(cause))?.[0] ?? code;
    return failure(
      'unsupported_format',
      `${where} has a schema that this reader does not know (${detail}). Check the path, or upgrade Turntail.`,
    );
  }
  if (/^SQLITE_(TOOBIG|NOMEM)/.test(code)) {
    return failure('too_large', `${where} holds a value too large to read. Lower bounds.recordBytes to skip it.`);
  }
  return failure('corrupt', `${where} is damaged or could not be read (${code}). Check the disk, or restore a backup.`);
}
