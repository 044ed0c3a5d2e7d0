import type { Omission } from '@turntail/core';
import { isoTime, notice, type Part, type Scan } from '@turntail/core/provider';
import { type Database, readBelow } from '@turntail/sqlite';
import { QUERIES } from './queries.ts';
import { decodeStep, type Step } from './records.ts';
import { finishCall, OUTCOMES, startCall } from './tools.ts';

/** The model sometimes echoes a message that was meant for it alone. */
const ECHO = /^\s*(?:<SYSTEM_MESSAGE>|\[Message\] timestamp=)/;

/** What the steps below an index mean, newest first. */
export async function* parts(database: Database, below: number, scan: Scan): AsyncGenerator<Part> {
  const query = scan.wants === 'text' ? QUERIES.textStepsBelow : QUERIES.stepsBelow;
  const rows = readBelow(database, scan, below, (snapshot, limit) => snapshot.rows(query(snapshot), limit));
  for await (const { at: index, step_payload: payload } of rows) {
    const step = decodeStep(payload);
    scan.observe?.({ type: step?.type });
    if (step) yield* partsOf(step, index);
    else scan.note('malformed_record');
    yield { at: index };
  }
}

function partsOf(step: Step, index: number): Part[] {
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
      const outcome = OUTCOMES[step.status] ?? 'pending';
      const response: Part = { role: 'response', id, timestamp, blocks, usage: step.usage };
      if (outcome === 'interrupted') return [notice(outcome, `${id}:end`, timestamp), response];
      // Text is stored while it is being generated, so it does not show that the turn is over.
      return [outcome === 'pending' ? { ...response, endsTurn: false } : response];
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
