// What was billed. A response's step has its counts and its time, and a row of another table names its model.
import type { BilledRequest, Scan } from '@turntail/core/provider';
import { type Database, readBelow } from '@turntail/sqlite';
import { QUERIES } from './queries.ts';
import { decodeStep } from './records.ts';
import { Message } from './wire.ts';

/** Implements `spend` for the conversation with this id. */
export async function* spend(database: Database, id: string, scan: Scan): AsyncGenerator<BilledRequest> {
  const models = await modelsByStep(database, scan);
  const rows = readBelow(database, scan, Infinity, (snapshot, limit) =>
    snapshot.rows(QUERIES.textStepsBelow(snapshot), limit),
  );
  for await (const { at: index, step_payload: payload } of rows) {
    const step = decodeStep(payload);
    if (!step) scan.note('malformed_record');
    if (step?.type !== 'response') continue;
    const { createdAt: at, usage } = step;
    // A step has no id. Its place, its time to the millisecond and its size stand in for one.
    yield { key: `${index} ${at ?? id} ${usage?.input}`, at, model: models.get(index), usage };
  }
}

async function modelsByStep(database: Database, scan: Scan): Promise<Map<number, string>> {
  const rows = readBelow(database, scan, Infinity, (snapshot, limit) =>
    snapshot.columns('gen_metadata').has('data') ? snapshot.rows(QUERIES.modelCallsBelow(snapshot), limit) : [],
  );
  const models = new Map<number, string>();
  for await (const { data } of rows) {
    const call = Message.decode(data);
    const model = call?.at(1).text(19);
    if (call && model) for (const step of call.numbers(2)) models.set(step, model);
  }
  return models;
}
