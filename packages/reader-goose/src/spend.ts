// What was billed. The ledger has a row for each request, deleted turns too. A fork starts with an empty one.
import type { BilledRequest, Scan } from '@turntail/core/provider';
import { number, text } from '@turntail/fields';
import { readBelow, type SessionSource } from '@turntail/sqlite';
import * as z from 'zod/mini';
import { millisecondsOf, usageOf } from './records.ts';
import { optional } from './rows.ts';
import { type GooseSession, modelSetting } from './sessions.ts';

const AMOUNTS = ['input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens', 'cost'] as const;

const Billed = z.object({
  created_timestamp: number,
  model: text,
  input_tokens: number,
  output_tokens: number,
  cache_read_tokens: number,
  cache_write_tokens: number,
  cost: number,
});
type Billed = z.infer<typeof Billed>;

const requestOf = (key: string, billed: Billed): BilledRequest => ({
  key,
  at: millisecondsOf(billed.created_timestamp),
  model: billed.model,
  usd: billed.cost,
  usage: usageOf({
    inputTokens: billed.input_tokens,
    outputTokens: billed.output_tokens,
    cacheReadTokens: billed.cache_read_tokens,
    cacheWriteTokens: billed.cache_write_tokens,
  }),
});

/** A session's ledger, and then whatever more its totals show: all that was billed before Goose kept a ledger. */
export async function* ledgerRequests(
  { id, database }: SessionSource<GooseSession>,
  scan: Scan,
): AsyncGenerator<BilledRequest> {
  const totals = await database.read(scan, (snapshot) => {
    const amounts = AMOUNTS.map((name) => `${optional(snapshot, 'sessions', `accumulated_${name}`)} AS ${name}`);
    return snapshot.row(
      `SELECT ${amounts}, ${modelSetting(snapshot, 'model_name')} AS model FROM sessions WHERE id = ?`,
      id,
    );
  });
  const rest = Billed.safeParse(totals).data ?? {};
  const rows = readBelow(database, scan, Infinity, (snapshot, limit) => {
    const columns = Object.keys(Billed.shape).filter((name) => snapshot.columns('usage_ledger').has(name));
    if (columns.length === 0) return [];
    return snapshot.rows(
      `SELECT id AS at, ${columns} FROM usage_ledger WHERE session_id = ? AND id < ? ORDER BY id DESC`,
      id,
      limit,
    );
  });
  for await (const row of rows) {
    const billed = Billed.safeParse(row).data ?? {};
    for (const name of AMOUNTS) rest[name] &&= Math.max(0, rest[name] - (billed[name] ?? 0));
    yield requestOf(`${id} ${row.at} ${billed.created_timestamp}`, billed);
  }
  const earlier = requestOf(`${id} total`, rest);
  if (earlier.usage) yield { ...earlier, isTotal: true };
}
