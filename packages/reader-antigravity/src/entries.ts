import type { Omission } from '@turntail/core';
import { isoTime, notice, type Part, type Scan, withLookback } from '@turntail/core/provider';
import { type Database, type Row, readBelow } from '@turntail/sqlite';
import { QUERIES } from './queries.ts';
import { decodeStep, type Step } from './records.ts';
import { finishCall, OUTCOMES, startCall } from './tools.ts';
import { turnMarkOf } from './turn-state.ts';

/** The model sometimes echoes a message that was meant for it alone. */
const ECHO = /^\s*(?:<SYSTEM_MESSAGE>|\[Message\] timestamp=)/;

/** What the steps below an index mean, newest first. */
export async function* parts(database: Database, below: number, scan: Scan): AsyncGenerator<Part> {
  const query = scan.wants === 'text' ? QUERIES.textStepsBelow : QUERIES.stepsBelow;
  const rows = readBelow(database, scan, below, (snapshot, limit) => snapshot.rows(query(snapshot), limit));
  for await (const { record, older } of withLookback(decoded(rows), ({ size }) => size)) {
    const { index, step } = record;
    scan.observe?.({ type: step?.type });
    if (step) yield* partsOf(step, index, await turnMarkOf(step, older()));
    else scan.note('malformed_record');
    yield { at: index };
  }
}

async function* decoded(rows: AsyncIterable<Row & { at: number }>) {
  for await (const { at, step_payload: payload } of rows) {
    yield { index: at, step: decodeStep(payload), size: payload instanceof Uint8Array ? payload.length : 0 };
  }
}

function partsOf(step: Step, index: number, endsTurn: boolean | undefined): Part[] {
  // A step that takes the index of one that was rewound is another entry.
  const id = step.createdAt === undefined ? `${index}` : `${index}@${step.createdAt}`;
  const timestamp = isoTime(step.createdAt);
  switch (step.type) {
    case 'prompt': {
      const omitted: Omission[] = [];
      if (step.hasImage) omitted.push('image');
      if (step.hasMedia) omitted.push('attachment');
      return step.text || omitted.length ? [{ id, role: 'user', timestamp, text: step.text, omitted }] : [];
    }
    case 'response': {
      const calls = step.calls.map((call) => ({ call: startCall(call) }));
      const blocks = [{ reasoning: step.thinking }, { text: ECHO.test(step.text) ? '' : step.text }, ...calls];
      const response: Part = { role: 'response', id, timestamp, blocks, usage: step.usage, endsTurn };
      const ending = OUTCOMES[step.status];
      return ending === 'interrupted' || ending === 'error'
        ? [notice(ending, `${id}:end`, timestamp), response]
        : [response];
    }
    case 'tool': {
      const bytes = step.output.length + step.error.length;
      return [{ role: 'result', call: step.call, bytes, finish: (call) => finishCall(call, step) }];
    }
    case 'checkpoint':
      return step.isCompaction ? [notice('compaction', id, timestamp)] : [];
    case 'error':
      return [notice('error', id, timestamp)];
    default:
      return [];
  }
}
