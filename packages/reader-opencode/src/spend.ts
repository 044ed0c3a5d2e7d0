// What was billed. A fork gives its copies new ids, so a request is known by its time and its counts.
import type { Usage } from '@turntail/core';
import { addUsage, type BilledRequest, parseJson, type Scan } from '@turntail/core/provider';
import { number, parseNoting, text } from '@turntail/fields';
import { type Row, readBatches, type SessionSource, type Snapshot } from '@turntail/sqlite';
import * as z from 'zod/mini';
import { usageOf } from './entries.ts';
import { type Layout, layoutsIn } from './layouts.ts';
import { Response } from './records.ts';
import { childrenOf, type StoredSession } from './sessions.ts';

/** The fields of a message that say what it was billed. */
export const Billed = z.extend(z.pick(Response, { tokens: true, modelID: true, model: true }), { cost: number });
/** The running totals in a 2.x session's row. */
const Totals = z.object({
  cost: number,
  tokens_input: number,
  tokens_output: number,
  tokens_reasoning: number,
  tokens_cache_read: number,
  tokens_cache_write: number,
  fork_session_id: text,
});

/** Only these fields leave the database, since a 2.x row holds the whole response too. */
const FIELDS = ['tokens', 'cost', 'modelID', 'model'].map((name) => `'${name}', data -> '$.${name}'`).join(', ');

/**
 * Kilo adds a subagent's cost to that of the message that launched it. The small part that ends each of a message's
 * steps has only its own.
 */
const OWN_COST = `(SELECT sum(data ->> '$.cost') FROM part WHERE message_id = message.id
  AND iif(octet_length(data) < 4096 AND json_valid(data), data ->> '$.type', NULL) = 'step-finish')`;

const messagesAfter = (snapshot: Snapshot, { major }: Layout, hasSubagents: boolean): string => {
  const [table, order] = major === 1 ? ['message', 'time_created, id'] : ['session_message', 'seq, id'];
  return `SELECT ${order}, time_created AS time, ${major === 1 && hasSubagents ? OWN_COST : 'NULL'} AS ownCost,
      ${snapshot.bounded(['data', `iif(json_valid(data), json_object(${FIELDS}), NULL)`])}
    FROM ${table} WHERE session_id = ? AND (${order}) > (?, ?) ORDER BY ${order}`;
};

/** Implements `spend`. */
export async function* spend(source: SessionSource<StoredSession>, scan: Scan): AsyncGenerator<BilledRequest> {
  const { id, database } = source;
  const { layouts, createdAt, totals, hasSource, hasSubagents } = await database.read(scan, (snapshot) =>
    begin(snapshot, source),
  );
  const seen = new Set<string>();
  /** What the rows explain of the totals. */
  const explained: { usage?: Usage; usd: number } = { usd: 0 };

  // A session that 2.x has imported can go on in either version, so both are read.
  for (const layout of layouts) {
    const rows = readBatches<Row>(database, scan, (snapshot, last) =>
      snapshot.rows(
        messagesAfter(snapshot, layout, hasSubagents),
        id,
        last?.seq ?? last?.time_created ?? -Infinity,
        last?.id ?? '',
      ),
    );
    for await (const { time, data, ownCost, oversized } of rows) {
      if (data === null && !oversized) scan.note('malformed_record');
      const message = parseNoting(Billed, parseJson(data), scan);
      if (!message?.tokens) continue;
      const { tokens } = message;
      const request = requestOf(message, Number(time));
      const { key, usage } = request;
      // A response that was stopped while its subagent ran has ended no step, and all its cost is the subagent's.
      const usd = typeof ownCost === 'number' ? ownCost : hasSubagents && !usage ? undefined : request.usd;
      // A 2.x fork's totals start at zero. Its source's cover the copies, even those that the source has since undone.
      const isCopy = totals?.fork_session_id !== undefined && Number(time) < createdAt;
      if (seen.has(key) || (isCopy && hasSource)) continue;
      seen.add(key);
      yield { ...request, usd };
      if (isCopy) continue;
      explained.usage = addUsage(explained.usage, { ...usage, output: (tokens.output ?? 0) + (tokens.reasoning ?? 0) });
      explained.usd += usd ?? 0;
    }
  }
  if (totals) yield* remainder(id, totals, explained);
}

/** The request behind a message that began at this time. */
export function requestOf(message: z.infer<typeof Billed>, at: number): BilledRequest {
  const usage = usageOf(message);
  const key = `${at} ${usage ? Object.values(usage) : ''}`;
  return { key, at, model: message.modelID ?? message.model?.id, usage, usd: message.cost };
}

function begin(snapshot: Snapshot, { id, session }: SessionSource<StoredSession>) {
  const { layout, createdAt } = session(snapshot);
  const columns = Object.keys(Totals.shape).filter((name) => snapshot.columns(layout.sessions).has(name));
  // In 1.x the totals follow the surviving messages, and so add nothing.
  const row = layout.major === 2 && snapshot.row(`SELECT ${['id', ...columns]} FROM session_v2 WHERE id = ?`, id);
  const totals = Totals.safeParse(row).data;
  const source = totals?.fork_session_id;
  const hasSource = source !== undefined && snapshot.row('SELECT 1 FROM session_v2 WHERE id = ?', source) !== undefined;
  const [child] = childrenOf(snapshot, id);
  return { layouts: layoutsIn(snapshot), createdAt: Number(createdAt), totals, hasSource, hasSubagents: !!child };
}

/** A title request has no row, and an undo deletes its turns' rows. Only the totals still cover them. */
function remainder(
  id: string,
  totals: z.infer<typeof Totals>,
  explained: { usage?: Usage; usd: number },
): BilledRequest[] {
  const rest = (total = 0, known = 0) => Math.max(0, total - known);
  const usage = {
    input: rest(totals.tokens_input, explained.usage?.input),
    output: rest((totals.tokens_output ?? 0) + (totals.tokens_reasoning ?? 0), explained.usage?.output),
    cacheRead: rest(totals.tokens_cache_read, explained.usage?.cacheRead),
    cacheWrite: rest(totals.tokens_cache_write, explained.usage?.cacheWrite),
  };
  if (!Object.values(usage).some(Boolean)) return [];
  return [{ key: id, usage, usd: rest(totals.cost, explained.usd), isTotal: true }];
}
