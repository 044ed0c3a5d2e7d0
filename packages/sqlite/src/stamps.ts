import type { Parameter, Row, Snapshot } from './snapshot.ts';

/** A row, without its body. */
export interface Stamp {
  /** Where it lies, on the scale of the walk's positions. Rows may share one. */
  at: number;
  /** Names the row and differs after any edit: its id, time of update and size, say, or else its very text. */
  stamp: string;
}

/**
 * Stamps from a query that names one column `at`: the others make up the stamp.
 * Undefined if the query would scan or sort.
 */
export function selectStamps(snapshot: Snapshot, sql: string, ...parameters: Parameter[]): Iterable<Stamp> | undefined {
  return snapshot.isIndexed(sql, ...parameters) ? stampsOf(snapshot.rows(sql, ...parameters)) : undefined;
}

function* stampsOf(rows: Iterable<Row>): Generator<Stamp> {
  for (const row of rows) if (typeof row.at === 'number') yield { at: row.at, stamp: Object.values(row).join(' ') };
}
