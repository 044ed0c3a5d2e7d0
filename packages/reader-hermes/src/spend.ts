// What was billed. Hermes keeps only running totals: in each session's row and, since 0.19, for each model and task too.
import type { BilledRequest } from '@turntail/core/provider';
import { number, text } from '@turntail/fields';
import type { Snapshot } from '@turntail/sqlite';
import * as z from 'zod/mini';
import type { Chain } from './lineage.ts';

/** The columns that we read of both tables. A release may lack any of them. */
const Totals = z.object({
  model: text,
  task: text,
  last_seen: number,
  api_call_count: number,
  input_tokens: number,
  output_tokens: number,
  cache_read_tokens: number,
  cache_write_tokens: number,
  estimated_cost_usd: number,
  actual_cost_usd: number,
});
type Totals = z.infer<typeof Totals>;

const TOKENS = ['input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens'] as const;
const SUMMED = [...TOKENS, 'api_call_count', 'estimated_cost_usd', 'actual_cost_usd'] as const;

/** The totals of a conversation's sessions. A branch starts from zero, and a subagent has its own. */
export const totalsOf = (snapshot: Snapshot, chain: Chain): BilledRequest[] =>
  chain.flatMap(({ id, startedAt = 0, activeAt = 0, lastMessageAt }) => {
    const [own = {}] = select(snapshot, 'sessions', 'id', id);
    const parts = select(snapshot, 'session_model_usage', 'session_id', id);
    // The session's row leaves out side tasks, such as titles, and covers what it spent before the other table existed.
    const rest = parts.filter(({ task }) => !task).reduce(subtract, own);
    const isUncounted = parts.length === 0 && lastMessageAt !== undefined;
    const all = isUncounted || TOKENS.some((column) => rest[column]) ? [...parts, rest] : parts;

    return all.map((totals, index) => ({
      key: `${id} ${index}`,
      at: 1000 * (totals.last_seen ?? Math.max(startedAt, activeAt, lastMessageAt ?? 0)),
      model: totals.model,
      usage: {
        input: totals.input_tokens,
        output: totals.output_tokens,
        cacheRead: totals.cache_read_tokens,
        cacheWrite: totals.cache_write_tokens,
      },
      usd: totals.actual_cost_usd || totals.estimated_cost_usd,
      isTotal: true,
      count: totals.api_call_count,
    }));
  });

function select(snapshot: Snapshot, table: string, key: string, id: string): Totals[] {
  const present = snapshot.columns(table);
  if (!present.has(key)) return [];
  const columns = [key, ...Object.keys(Totals.shape).filter((name) => present.has(name))];
  const rows = snapshot.rows(`SELECT ${columns} FROM ${table} WHERE ${key} = ? ORDER BY rowid`, id);
  return [...rows].flatMap((row) => Totals.safeParse(row).data ?? []);
}

function subtract(totals: Totals, part: Totals): Totals {
  const rest = { ...totals };
  for (const column of SUMMED) rest[column] &&= Math.max(0, rest[column] - (part[column] ?? 0));
  return rest;
}
