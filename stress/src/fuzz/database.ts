import Sqlite from 'better-sqlite3';
import type { Random } from '../random.ts';
import { mutateBytes } from './bytes.ts';
import { mutateJson } from './json.ts';

const AWKWARD = [null, '', 'x', '__proto__', '\0', '{', 0, -1, 0.5, 1e18, Infinity, 2n ** 63n - 1n, Buffer.from([255])];

type Row = Record<string, unknown>;

function mutateValue(old: unknown, donor: unknown, random: Random): unknown {
  const isTyped = random.below(5) > 0;
  if (isTyped && Buffer.isBuffer(old)) return mutateBytes(old, random);
  if (isTyped && typeof old === 'string' && /^[[{]/.test(old)) return mutateJson(old, String(donor), random);
  return random.below(3) ? random.pick(AWKWARD) : donor;
}

/** Changes some column values and deletes some rows. What the schema itself forbids is left out. */
export function mutateDatabase(path: string, random: Random): void {
  const db = new Sqlite(path);
  db.exec('PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON; PRAGMA synchronous = OFF');
  const tables = db
    .prepare<[], string>(
      "SELECT name FROM pragma_table_list WHERE type = 'table' AND NOT wr AND name NOT LIKE 'sqlite%'",
    )
    .pluck()
    .all()
    .sort();
  for (const table of tables) {
    const rows = db.prepare<[], Row>(`SELECT rowid AS fuzzed_row, * FROM "${table}"`).all();
    for (let count = random.below(Math.min(3 + rows.length, 12)); count > 0 && rows.length; count--) {
      const { fuzzed_row: id, ...row } = random.pick(rows);
      const filled = Object.keys(row).filter((name) => row[name] !== null);
      const payloads = filled.filter((name) => Buffer.isBuffer(row[name]) || /^[[{]/.test(String(row[name])));
      const column = random.pick(random.pick([Object.keys(row), filled, payloads].filter((names) => names.length)));
      const value = mutateValue(row[column], random.pick(rows)[column], random);
      try {
        if (random.below(20)) db.prepare(`UPDATE "${table}" SET "${column}" = ? WHERE rowid = ?`).run(value, id);
        else db.prepare(`DELETE FROM "${table}" WHERE rowid = ?`).run(id);
      } catch (error) {
        if (!(error instanceof Sqlite.SqliteError)) throw error;
      }
    }
  }
  db.close();
}
