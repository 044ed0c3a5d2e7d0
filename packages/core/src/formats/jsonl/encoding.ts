import type { Stats } from 'node:fs';
import { readRange } from '../../files/confined.ts';
import { HistoryError, quote } from '../../model/errors.ts';
import type { AnyJournal } from './any-journal.ts';

/** What an editor did to a file that makes it unreadable, and how to undo that. Undefined if nothing shows. */
export function misencoding({ path, stats }: { path: string; stats: Stats }): string | undefined {
  const head = readRange(path, stats, 0, Math.min(stats.size, 64 * 1024)).toString('latin1');
  if (/^(\xff\xfe|\xfe\xff|\{\0|\0\{)/.test(head)) return 'it is UTF-16 text. Save it again as UTF-8.';
  if (/^[^\n]*\}\r\{"/.test(head)) return 'its lines end in carriage returns alone. Save it again with line feeds.';
  return undefined;
}

/**
 * For a journal that does not start as its format requires: throws `unsupported_format`, unless it is only too new to
 * have a first record. The message reads "… is not a `kind`: `reason`", or gives a wrong encoding as the reason.
 */
export function checkUnwritten(journal: AnyJournal<unknown>, kind: string, reason: string): void {
  if (journal.isUnwritten()) return;
  throw new HistoryError(
    'unsupported_format',
    `${quote(journal.path)} is not a ${kind}: ${misencoding(journal) ?? reason}`,
  );
}
