import { dirname, join } from 'node:path';
import { attachmentFolder, spilledOutput } from '@turntail/core/jsonl';
import { isoTime, notice, type Part, type Scan, withLookback } from '@turntail/core/provider';
import { type Row, readBelow, type SessionSource } from '@turntail/sqlite';
import { QUERIES } from './queries.ts';
import { decodeStep, type Step } from './records.ts';
import { finishCall, OUTCOMES, startCall } from './tools.ts';
import { turnMarkOf } from './turn-state.ts';

/** The model sometimes echoes a message that was meant for it alone. */
const ECHO = /^\s*(?:<SYSTEM_MESSAGE>|\[Message\] timestamp=)/;

/** What the steps below an index mean, newest first. */
export async function* parts(source: SessionSource<unknown>, below: number, scan: Scan): AsyncGenerator<Part> {
  const query = scan.wants === 'text' ? QUERIES.textStepsBelow : QUERIES.stepsBelow;
  const rows = readBelow(source.database, scan, below, (snapshot, limit) => snapshot.rows(query(snapshot), limit));
  for await (const { record, older } of withLookback(decoded(rows), ({ size }) => size)) {
    const { index, step } = record;
    scan.observe?.({ type: step?.type });
    if (step) yield* partsOf(source, step, index, await turnMarkOf(step, older()));
    else scan.note('malformed_record');
    yield { at: index };
  }
}

async function* decoded(rows: AsyncIterable<Row & { at: number }>) {
  for await (const { at, step_payload: payload } of rows) {
    yield { index: at, step: decodeStep(payload), size: payload instanceof Uint8Array ? payload.length : 0 };
  }
}

/** The whole output of the step at an index. Its file is found by that, and never by a path that the step names. */
function wholeOutput({ id, database, settings }: SessionSource<unknown>, index: number): string | undefined {
  const root = dirname(dirname(database.path));
  const folder = join(root, 'brain', id);
  const path = join(folder, '.system_generated', 'steps', `${index}`, 'output.txt');
  return spilledOutput(attachmentFolder(folder, settings), path, settings.bounds.recordBytes)();
}

function partsOf(source: SessionSource<unknown>, step: Step, index: number, endsTurn: boolean | undefined): Part[] {
  // A step that takes the index of one that was rewound is another entry.
  const id = step.createdAt === undefined ? `${index}` : `${index}@${step.createdAt}`;
  const timestamp = isoTime(step.createdAt);
  switch (step.type) {
    case 'prompt': {
      const { text, images, omitted } = step;
      return text || images.length || omitted.length ? [{ id, role: 'user', timestamp, text, images, omitted }] : [];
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
      const readWhole = () => wholeOutput(source, index);
      return [{ role: 'result', call: step.call, bytes, finish: (call) => finishCall(call, step, readWhole) }];
    }
    case 'checkpoint':
      return step.isCompaction ? [notice('compaction', id, timestamp)] : [];
    case 'error':
      return [{ ...notice('error', id, timestamp), reason: step.reason }];
    default:
      return [];
  }
}
