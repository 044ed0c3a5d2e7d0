import { activityOf, type Latest, type Reader, turns } from '@turntail/core';
import { expect, test } from 'vitest';
import { readAll } from '../reading.ts';
import { HIDDEN, prompt, reply, tool } from '../script/index.ts';
import { plainTurns, scripts } from './scripts.ts';
import { abilitiesOf, check, type ReaderSubject, stage } from './subject.ts';

/** Each run compares the cards after every action. */
const RUNS = 5;

const listedCard = async (reader: Reader): Promise<Latest | undefined> =>
  (await reader.sessions({ latest: true })).sessions[0]?.latest;

/** Adds the tests of a session's card. */
export function testLatest(subject: ReaderSubject): void {
  test('follows a turn on its card', async () => {
    const { reader: open, write } = stage(subject, [...plainTurns(1), prompt('Run\nthe tests')]);
    const reader = open();
    expect(await listedCard(reader)).toMatchObject({ activity: 'working', prompt: 'Run the tests' });
    write([tool({ command: 'make test', output: 'ok' }), reply('All pass.')]);
    const finished = { activity: 'idle', outcome: 'finished', prompt: 'Run the tests', text: 'All pass.' };
    expect(await listedCard(reader)).toMatchObject(finished);
  });

  test('keeps a remembered card equal to a cold one, which agrees with the entries', () =>
    check({ ...subject, runs: Math.min(subject.runs ?? RUNS, RUNS) }, scripts(abilitiesOf(subject)), async (script) => {
      const { id, reader: open, write } = stage(subject);
      const [warm, cold] = [open(), open()];
      for (const action of script) {
        write([action]);
        const { latest } = await cold.session(id, { latest: true });
        expect(await listedCard(warm)).toEqual(latest);
        expect(latest?.activity).toBe(activityOf(await readAll(cold, id)));
        expect(latest?.turn).toBe((await turns(cold, id, { limit: 1 })).turns[0]?.id);
        expect(JSON.stringify(latest)).not.toContain(HIDDEN);
      }
    }));
}
