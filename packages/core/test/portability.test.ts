import { createContext, runInContext } from 'node:vm';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { activityOf, HistoryError } from '../src/index.ts';

/** A second copy of the main entry point, bundled for a browser and run with none of Node's globals. */
async function inBrowser() {
  const { outputFiles } = await build({
    entryPoints: [`${import.meta.dirname}/../src/index.ts`],
    bundle: true,
    platform: 'browser',
    globalName: 'core',
    write: false,
  });
  return runInContext(`${outputFiles[0].text}; core`, createContext({ TextEncoder, TextDecoder, setTimeout }));
}

const asked = { role: 'user', text: 'Hi' };
const answered = (...tools) => ({ role: 'assistant', text: 'Hello', tools });
const noticed = (kind) => ({ role: 'notice', kind });

test('works in a browser, and knows the errors of another copy', async () => {
  const other = await inBrowser();
  expect(other.activityOf([asked])).toBe('working');
  expect(new other.HistoryError('busy', 'Busy')).toBeInstanceOf(HistoryError);
  expect(new HistoryError('busy', 'Busy')).toBeInstanceOf(other.HistoryError);
  expect(new Error('Busy')).not.toBeInstanceOf(HistoryError);
});

test.each([
  ['idle', []],
  ['idle', [asked, answered()]],
  ['idle', [asked, answered(), noticed('command')]],
  ['idle', [asked, noticed('error')]],
  ['idle', [asked, answered({ status: 'interrupted' })]],
  ['working', [asked, noticed('compaction')]],
  ['working', [asked, answered({ status: 'pending' })]],
  ['working', [asked, answered({ kind: 'question', status: 'ok' })]],
  ['waiting', [asked, answered({ kind: 'question', status: 'pending' })]],
])('calls the agent %s after %j', (activity, entries) => {
  expect(activityOf(entries)).toBe(activity);
});
