// Any record of a journal may be an undo, or may mark text as injected. So where one cannot be understood,
// the read fails: going on could show what the person took back or never saw.
import { HistoryError } from '@turntail/core';
import { misencoding } from '@turntail/core/jsonl';
import { quote, type Scan } from '@turntail/core/provider';

/** How many steps, tool calls or undos may be unresolved at one point of a journal. */
const MOST_OPEN = 128;

/** The error for a journal that is damaged or contradicts itself. */
export const damaged = (what: string): HistoryError =>
  new HistoryError(
    'corrupt',
    `This Kimi Code journal has ${what}, so its active branch cannot be known. Restore its wire.jsonl from a backup.`,
  );

/** The error for a journal that uses something that we do not know. */
export const unknown = (what: string): HistoryError =>
  new HistoryError(
    'unsupported_format',
    `This Kimi Code journal has ${what}, which this release cannot read safely. Upgrade @turntail/reader-kimi.`,
  );

/** The error for a session that came from the Python CLI. */
export const imported = (): HistoryError =>
  new HistoryError(
    'unsupported_format',
    'This session was imported from kimi-cli, and no longer tells typed text from injected text. Open it in Kimi Code.',
  );

/** Throws if an editor has saved one of the files beside the journals in a way that hides what it says. */
export function checkEncoding(file: Parameters<typeof misencoding>[0]): void {
  const why = misencoding(file);
  if (why) throw new HistoryError('unsupported_format', `${quote(file.path)} cannot be read: ${why}`);
}

/** Throws if too many of something are open at once. */
export function checkOpen(count: number, what: string): void {
  if (count <= MOST_OPEN) return;
  throw new HistoryError(
    'too_large',
    `This Kimi Code journal has more than ${MOST_OPEN} ${what} at one point. Open the session in Kimi Code.`,
  );
}

/** A scan on which a line that a journal would skip fails the read instead. */
export function strict(scan: Scan): Scan {
  const note = (code: string): void => {
    if (code === 'malformed_field') scan.note(code);
    else if (code !== 'oversized_record') throw damaged('a line that is not JSON');
    else
      throw new HistoryError('too_large', 'This Kimi Code journal has a record over the recordBytes bound. Raise it.');
  };
  return new Proxy(scan, { get: (target, key) => (key === 'note' ? note : Reflect.get(target, key)) });
}
