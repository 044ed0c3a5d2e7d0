import type { Stats } from 'node:fs';
import { readRange } from '../../files/confined.ts';

/** What an editor did to a file that makes it unreadable, and how to undo that. Undefined if nothing shows. */
export function misencoding({ path, stats }: { path: string; stats: Stats }): string | undefined {
  const head = readRange(path, stats, 0, Math.min(stats.size, 64 * 1024)).toString('latin1');
  if (/^(\xff\xfe|\xfe\xff|\{\0|\0\{)/.test(head)) return 'it is UTF-16 text. Save it again as UTF-8.';
  if (/^[^\n]*\}\r\{"/.test(head)) return 'its lines end in carriage returns alone. Save it again with line feeds.';
  return undefined;
}
