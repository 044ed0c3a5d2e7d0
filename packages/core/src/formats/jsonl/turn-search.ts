import { quietScan, type Scan } from '../../provider/scan.ts';
import type { AnyJournal, Located, Range } from './any-journal.ts';

/** A kind of record, and a text that lines of that kind hold. A prompt that lacks it only makes the search longer. */
export interface Marked<R> {
  marker: string;
  is(record: R): boolean;
}

/**
 * Whether a kind of record follows the last prompt of a range. Only the lines with a marker are parsed, so this can rule
 * out a look back through a long turn at little cost.
 */
export async function followsPrompt<R>(
  journal: AnyJournal<R>,
  scan: Scan,
  { start = 0, end }: Range,
  { prompt, wanted }: Record<'prompt' | 'wanted', Marked<R>>,
): Promise<boolean> {
  async function newest({ marker, is }: Marked<R>, range: Range): Promise<Located<R> | undefined> {
    for await (const located of journal.backward(quietScan(scan), range, marker))
      if (is(located.record)) return located;
    return undefined;
  }

  const lowest = Math.max(0, start);
  const opening = await newest(prompt, { start: lowest, end });
  return (await newest(wanted, { start: opening?.start ?? lowest })) !== undefined;
}
