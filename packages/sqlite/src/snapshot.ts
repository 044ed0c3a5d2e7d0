import type { Bounds } from '@turntail/core';
import type { Scan } from '@turntail/core/provider';
import type { Connection } from './connection.ts';

/** How much one snapshot, and so one page, may read. */
export const SNAPSHOT_BYTES = 8 * 1024 * 1024;
const NUMBER_BYTES = 8;

/** What a column can hold. */
export type Value = string | number | Uint8Array | null;

/** A row by column name. A column's declared type promises nothing, so check it with a schema. */
export type Row = Record<string, Value>;

/** A parameter: a value for the next `?`, or the values of named ones. */
export type Parameter = Value | Row;

/** A database at one moment. It is valid only inside the `read` that made it. */
export interface Snapshot {
  /** The database's path, for messages. */
  readonly path: string;
  /** A query's rows, each fetched as it is asked for. Other queries may run meanwhile. */
  rows(sql: string, ...parameters: Parameter[]): IterableIterator<Row>;
  /** A query's first row. */
  row(sql: string, ...parameters: Parameter[]): Row | undefined;
  /**
   * SQL that selects these columns unless together they pass `recordBytes`. Then they are NULL and never loaded, the
   * row's `oversized` is 1, and the scan counts an `oversized_record`. Use it once in a query.
   * A column may come with the expression to select in its place.
   */
  bounded(...columns: (string | [column: string, expression: string])[]): string;
  /** The names of a table's columns: none, if there is no such table. */
  columns(table: string): ReadonlySet<string>;
  /** The steps of a query's plan, in SQLite's words. */
  plan(sql: string, ...parameters: Parameter[]): readonly string[];
  /** Whether a query only searches indexes that exist: it scans nothing and sorts nothing. */
  isIndexed(sql: string, ...parameters: Parameter[]): boolean;
  /** The size of the rows read so far. */
  readonly bytes: number;
  /** Whether 8 MiB have been read. A loop over rows of unknown size ends here, and goes on in another snapshot. */
  readonly isFull: boolean;
  /** Differs once the file has been replaced or vacuumed, or its schema has changed. */
  readonly generation: string;
  /** Two snapshots have the same value only if they see the same rows. */
  readonly moment: string;
  /** How often a check has found another file copied over this one, which the rows themselves may not show. */
  readonly overwrites: number;
}

function sizeOf(row: Row): number {
  let bytes = 0;
  for (const column in row) {
    const value = row[column];
    bytes += value && typeof value !== 'number' ? Buffer.byteLength(value) : NUMBER_BYTES;
  }
  return bytes;
}

/** Runs `read` on a snapshot. Its statements end with it, and its transaction with its page: open ones block checkpoints. */
export function withSnapshot<T>(
  connection: Connection,
  { recordBytes }: Pick<Bounds, 'recordBytes'>,
  scan: Scan,
  read: (snapshot: Snapshot) => T,
): T {
  const running = new Set<Iterator<unknown>>();
  let bytes = 0;

  function account(row: Row): Row {
    const size = sizeOf(row);
    bytes += size;
    scan.bytes += size;
    if (row.oversized === 1) scan.note('oversized_record');
    return row;
  }

  const snapshot: Snapshot = {
    path: connection.path,
    *rows(sql, ...parameters) {
      const rows = connection.prepare(sql).iterate(...parameters);
      running.add(rows);
      for (const row of rows) yield account(row as Row);
      running.delete(rows);
    },
    row(sql, ...parameters) {
      const row = connection.prepare(sql).get(...parameters) as Row | undefined;
      return row && account(row);
    },
    bounded(...given) {
      const columns = given.map((column) => (typeof column === 'string' ? ([column, column] as const) : column));
      // octet_length reads a value's size from the row's header.
      const isOversized = `${columns.map(([column]) => `ifnull(octet_length(${column}), 0)`).join(' + ')} > ${recordBytes}`;
      const selected = columns.map(
        ([column, value]) => `iif(${isOversized}, NULL, ${value}) AS ${column.split('.').at(-1)}`,
      );
      return `${selected.join(', ')}, ${isOversized} AS oversized`;
    },
    columns: (table) =>
      connection.probe(table, () => {
        const names = connection.prepare('SELECT name FROM pragma_table_info(?)').pluck().all(table);
        return new Set(names as string[]);
      }),
    plan: (sql, ...parameters) =>
      connection.probe(sql, () => {
        const steps = connection.prepare(`EXPLAIN QUERY PLAN ${sql}`).all(...parameters) as { detail: string }[];
        return steps.map(({ detail }) => detail);
      }),
    isIndexed: (sql, ...parameters) =>
      !snapshot
        .plan(sql, ...parameters)
        .some((step) => /^SCAN (?!CONSTANT ROW|\(subquery)|TEMP B-TREE|AUTOMATIC|ANY\(/.test(step)),
    get bytes() {
      return bytes;
    },
    get isFull() {
      return bytes >= SNAPSHOT_BYTES;
    },
    overwrites: connection.overwrites,
    get generation() {
      return connection.generation;
    },
    get moment() {
      return connection.moment;
    },
  };

  return connection.transact(() => {
    try {
      return read(snapshot);
    } finally {
      for (const rows of running) rows.return?.();
    }
  }, scan.page !== undefined);
}
