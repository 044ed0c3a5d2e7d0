import { HistoryError, quote } from '../model/errors.ts';

const codeOf = (error: unknown): unknown => (error as NodeJS.ErrnoException | undefined)?.code;

/** Whether an error from the file system only says that nothing is there. */
export const isAbsence = (error: unknown): boolean =>
  ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'not_found'].includes(String(codeOf(error)));

/** An error from the file system, as one that says what to do. */
export function explain(error: unknown, path: string): HistoryError {
  if (error instanceof HistoryError) return error;
  const [where, code, options] = [quote(path), codeOf(error), { cause: error }];
  if (isAbsence(error)) return gone(path, options);
  switch (code) {
    case 'EACCES':
    case 'EPERM':
      return new HistoryError('access_denied', `No permission to read ${where}. Run as the user who owns it.`, options);
    case 'ELOOP':
      return new HistoryError('corrupt', `${where} is a loop of symbolic links. Remove or repair the link.`, options);
    case 'EMFILE':
    case 'ENFILE':
      return new HistoryError('limit_reached', `Too many files are open to read ${where}. Raise the limit.`, options);
    case 'EAGAIN':
    case 'EBUSY':
    case 'ESTALE':
      return new HistoryError('busy', `${where} is in use or was just replaced (${code}). Try again.`, options);
    default:
      return new HistoryError('corrupt', `The system could not read ${where} (${code}). Check the disk.`, options);
  }
}

/** The error for a path where nothing is any longer. */
export const gone = (path: string, options?: ErrorOptions): HistoryError =>
  new HistoryError('not_found', `${quote(path)} is gone. It was moved or deleted.`, options);

/** The error for a file that was replaced or cut while it was being read. */
export const movedUnderUs = (path: string): HistoryError =>
  new HistoryError('busy', `${quote(path)} was rewritten while it was being read. Try again.`);
