import { HistoryError } from '../model/errors.ts';
import type { Abortable } from '../model/options.ts';
import type { Session, SessionRef } from '../model/session.ts';
import type { Reader } from './reader.ts';

/** Asks readers for a session in turn, until `most` have it. Each one that has not gives an error. */
export async function askReaders(
  readers: readonly Reader[],
  ref: SessionRef,
  { most = Infinity, signal }: { most?: number } & Abortable = {},
): Promise<{ found: { reader: Reader; ref: SessionRef; session: Session }[]; errors: HistoryError[] }> {
  const found = [];
  const errors = [];
  for (const reader of readers) {
    try {
      if (found.push({ reader, ref, session: await reader.session(ref, { signal }) }) === most) break;
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      errors.push(error);
    }
  }
  return { found, errors };
}
