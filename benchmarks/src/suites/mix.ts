// What the generated sessions hold, to set beside what real ones do.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createHistory } from 'turntail';
import { filesIn } from '../files.ts';
import { quantile, sum } from '../measure.ts';
import { MIB, writeLargeSession } from '../stores.ts';
import type { Suite } from '../suite.ts';

const SESSION_BYTES = 20 * MIB;

const bytesOf = (texts: string[]): number[] => texts.map((text) => Buffer.byteLength(text));
const mean = (values: number[]): number => sum(values) / values.length;
const listed = (...values: number[]): string =>
  values.map((value) => Math.round(value).toLocaleString('en')).join('; ');
const percent = (part: number, whole: number): string => `${Math.round((100 * part) / whole)}%`;

/** Only these three providers' real sessions have been sampled. */
export const mix: Suite = async function* ({ providers, folder }) {
  for (const provider of ['claude', 'codex', 'pi'].filter((each) => providers.includes(each))) {
    const { home, id } = writeLargeSession(provider, join(folder, provider), SESSION_BYTES);
    const lines = filesIn(home).flatMap((path) => readFileSync(path, 'utf8').trimEnd().split('\n'));
    const records = bytesOf(lines);
    const wide = bytesOf(lines.filter((line) => /[\u0100-\uffff]/.test(line)));
    const progress = bytesOf(lines.filter((line) => line.includes('"type":"progress"')));

    const history = createHistory({ home });
    const outputs: number[] = [];
    let edits = 0;
    for await (const entry of history.reader(provider).entries(id, { order: 'newest', whole: true })) {
      for (const { kind, output } of entry.role === 'assistant' ? entry.tools : []) {
        outputs.push(Buffer.byteLength(output ?? ''));
        edits += Number(kind === 'edit');
      }
    }
    history.close();

    yield {
      Provider: provider,
      'Bytes in a record: median; 90th; 99th percentile': listed(
        ...[0.5, 0.9, 0.99].map((at) => quantile(records, at)),
      ),
      Mean: listed(mean(records)),
      'Output: median; mean': listed(quantile(outputs, 0.5), mean(outputs)),
      'Bytes in records beyond Latin-1': percent(sum(wide), sum(records)),
      '`progress`: bytes; records': `${percent(sum(progress), sum(records))}; ${percent(progress.length, records.length)}`,
      'Calls that edit': percent(edits, outputs.length),
    };
  }
};
