import { activityOf, HistoryError, type Reader, turns } from '@turntail/core';
import { expect, test } from 'vitest';
import { type Action, prompt, reply } from '../script/index.ts';
import { plainTurns } from './scripts.ts';
import { abilitiesOf, type ReaderSubject, stage } from './subject.ts';

/** Less than any record, so that the reader sees the store after each one. */
const STEP_BYTES = 40;

/** Adds the test that a running turn never reads as over. */
export function testTurnState(subject: ReaderSubject): void {
  test('calls no proper prefix of a turn complete', async () => {
    const { id, disk, queue, write, reader: open } = stage(subject, plainTurns(1));
    const reader = open();
    const { marksTurns } = abilitiesOf(subject);
    const step = (text: string, command: string): Action => ({
      type: 'tool',
      text: marksTurns ? text : undefined,
      calls: [{ command, output: 'done' }],
    });

    write([prompt('Run the tests')]);
    queue([step('I will build first.', 'make'), step('Now the tests.', 'make test')]);
    for (let hasMore = true; hasMore; ) {
      hasMore = disk.flush(STEP_BYTES);
      const state = await stateOf(reader, id);
      if (state) expect(state).toMatchObject({ complete: false, activity: 'working' });
    }

    write([reply('All pass.')]);
    const replies = [...(marksTurns ? ['I will build first.', 'Now the tests.'] : []), 'All pass.'];
    expect(await stateOf(reader, id)).toEqual({ replies, complete: true, activity: 'idle' });
  });
}

/** How the newest turn reads, or undefined while the store is in the middle of a write. */
async function stateOf(reader: Reader, id: string) {
  try {
    const [turn] = (await turns(reader, id, { limit: 1 })).turns;
    return { replies: turn?.replies, complete: turn?.complete, activity: activityOf((await reader.page(id)).entries) };
  } catch (error) {
    if (error instanceof HistoryError && error.code === 'busy') return undefined;
    throw error;
  }
}
