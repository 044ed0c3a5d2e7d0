import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isDeepStrictEqual } from 'node:util';
import { filesIn, outcomeOf, plainTurns, readAll, stage } from '@turntail/testing';
import { realisticWriterFor } from '../../../../stress/src/writers.ts';
import { throughCompression } from '../../../../stress/src/zstd.ts';
import { HistoryError } from '../../src/index.ts';
import { PROVIDERS } from '../../src/providers.ts';

const Sqlite = createRequire(new URL('../../../sqlite/', import.meta.url))('better-sqlite3');

export const providers = Object.keys(PROVIDERS);
/** Those that keep a session in one JSON document. */
export const IN_ONE_DOCUMENT = ['cline'];
export const isWindows = process.platform === 'win32';
export const subjectOf = (provider) => ({ reader: PROVIDERS[provider], writer: realisticWriterFor(provider) });

/** A store that its writer has let go of, with its files and the entries that it holds. */
export async function finished(provider, script = plainTurns(3)) {
  const staged = stage(subjectOf(provider), script);
  staged.finish();
  const files = filesIn(staged.home);
  return { ...staged, files, entries: await coldRead(staged) };
}

/** What a reader that remembers nothing makes of a session: its entries, or a `HistoryError`. */
export async function coldRead({ reader: open, id }) {
  const reader = open();
  const outcome = await outcomeOf(readAll(reader, id));
  reader.close();
  return outcome;
}

/** Waits until a viewer shows these entries or, for an error, says that the session is unavailable. */
export const shows = (viewer, outcome) =>
  viewer.until(() =>
    outcome instanceof HistoryError
      ? viewer.updates.at(-1)?.type === 'unavailable'
      : viewer.updates.length > 0 && isDeepStrictEqual(viewer.entries, outcome),
  );

/** Edits a file in place, a character for a byte, so that an edit of the same length suits a database too. */
export function editText(path, edit) {
  const editBytes = (bytes) => Buffer.from(edit(bytes.toString('latin1')), 'latin1');
  writeFileSync(path, throughCompression(path, readFileSync(path), editBytes));
}

/** Edits a file's text or, in a database, every text value, so that an edit may change its length. */
export function editValues(path, edit) {
  if (!/\.(db|sqlite|vscdb)$/.test(path)) return editText(path, edit);
  const db = new Sqlite(path).function('edited', (text) => edit(text));
  const columns = db.prepare(
    `SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`,
  );
  for (const [table, column] of columns.raw().all()) {
    db.exec(
      `UPDATE "${table}" SET "${column}" = edited("${column}") WHERE typeof("${column}") = 'text' AND edited("${column}") != "${column}"`,
    );
  }
  db.close();
}
