// The events that a fork inherits. Unlike the rest of the package, this keeps whole rows, hidden ones too.
import { HistoryError } from '@turntail/core';
import { noSuchTurn, toJson } from '@turntail/core/native';
import { clipId, type Scan } from '@turntail/core/provider';
import { openJournal, type ZstdOptions } from '@turntail/core/zstd';
import * as z from 'zod/mini';
import { COMPRESSION } from './log.ts';
import { feedbackOf, promptOf } from './prompts.ts';
import { decode } from './records.ts';

/** A plan is held in memory, whole. */
const MAX_LENGTH = 512 * 1024 * 1024;

const Event = z.object({
  type: z.string(),
  seq: z.number(),
  time: z.number(),
  data: z.object({ turn: z.nullish(z.number()), step: z.optional(z.number()) }),
});
type Event = z.infer<typeof Event>;

/** The start of a log, through the end of a turn. */
interface Seed {
  header: object;
  version: number;
  /** As JSON. One row can stand for several events. */
  events: string[];
  /** The number of events. */
  length: number;
}

/** Reads a log from its start to the last event of a turn. */
export async function readSeed(
  path: string,
  turnId: string,
  access: Omit<ZstdOptions<never>, 'decode'>,
  scan: Scan,
): Promise<Seed> {
  const log = await openJournal(path, COMPRESSION, { ...access, decode: (value) => value }, scan);
  const seed: Seed = { header: {}, version: 0, events: [], length: 0 };
  let cut: { rows: number; last: Event; step?: Event } | undefined;
  let step: Event | undefined;
  let length = 0;
  /** Words typed at a plan have begun the next turn. They lie in a result, so the fork has to keep the rest of that step. */
  let isLastStep = false;

  for await (const { record: row } of log.forward(scan)) {
    const record = decode(row, scan);
    if (record?.type === 'session') {
      Object.assign(seed, { header: row, version: record.version });
      continue;
    }
    const prompt = record && promptOf(record);
    const feedback = record && feedbackOf(record);
    const event = Event.safeParse(row).data;
    if (cut && (prompt || (isLastStep && event?.type === 'step/start'))) break;
    if (cut && feedback) isLastStep = true;
    const json = toJson(row);
    seed.events.push(json);
    length += json.length;
    if (length > MAX_LENGTH) {
      throw new HistoryError('too_large', 'This fork would hold more than 512 MiB. Fork at an earlier turn.');
    }

    if (event?.type === 'step/start') step = event;
    const id = record?.type === 'assistant/message' ? record.data.message.id : (prompt ?? feedback)?.id;
    const isCut = cut ? event?.type === 'step/end' || event?.type === 'turn/end' : clipId(id ?? '') === turnId;
    if (event && isCut) cut = { rows: seed.events.length, last: event, step };
  }
  if (!cut) throw noSuchTurn(turnId);

  const { rows, last } = cut;
  const closers = closersOf(last, cut.step, seed.version).map((closer, index) =>
    JSON.stringify({ ...closer, seq: last.seq + 1 + index, time: last.time }),
  );
  return { ...seed, events: seed.events.slice(0, rows).concat(closers), length: last.seq + 1 + closers.length };
}

/** A prompt sent while a turn runs lies inside dsh's turn, so a fork from before it must end that step and turn itself. */
function closersOf(last: Event, step: Event | undefined, version: number): object[] {
  if (last.type === 'turn/end' || !step) return [];
  const reason = { kind: version < 4 ? 'interrupted' : 'forked' };
  const turnEnd = { type: 'turn/end', data: { turn: step.data.turn, reason } };
  return last.type === 'step/end' ? [turnEnd] : [{ type: 'step/end', data: step.data }, turnEnd];
}
