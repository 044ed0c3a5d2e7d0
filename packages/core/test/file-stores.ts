import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { tempHome } from '@turntail/testing';

/** A prompt, as the made-up agent of these tests stores it. */
export const row = (text, more = {}) => ({ id: text, text, ...more });
export const lines = (...rows) => rows.map((record) => `${JSON.stringify(record)}\n`).join('');
export const textsOf = ({ entries }) => entries.map(({ text }) => text);

/** A root with the path of one session, `s`, and a format for any kit. `decoded` has every object that was decoded. */
export function fileStore(extension) {
  const root = join(tempHome(), 'store');
  mkdirSync(root);
  const path = join(root, `s${extension}`);
  const decoded = [];
  const format = {
    id: 'test',
    name: 'Test',
    roots: () => [root],
    locate: (root, _query, folders) =>
      folders(root).flatMap(({ name }) => (name.includes('.json') ? [join(root, name)] : [])),
    identify: (path) => ({ id: basename(path).split('.')[0] }),
    decode(value) {
      decoded.push(value);
      return value;
    },
    summary: {
      add(facts, { record }) {
        facts.title = record.text;
      },
      enough: (facts) => facts.title !== undefined,
    },
    describe: (facts) => facts,
    async *parts(journal, scan, from) {
      for await (const { record, start } of journal.backward(scan, { end: from?.at })) {
        yield { role: 'user', id: record.id, text: record.text };
        yield { at: start };
      }
    },
  };
  return {
    root,
    path,
    format,
    decoded,
    write: (data) => writeFileSync(path, data),
    /** Makes the last write a minute old. */
    age: () => utimesSync(path, Date.now() / 1000 - 60, Date.now() / 1000 - 60),
  };
}
