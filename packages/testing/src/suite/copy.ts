import { changesSince, type Entry, type Reader } from '@turntail/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAll } from '../reading.ts';
import { prompt, reply } from '../script/index.ts';
import { plainTurns, scripts } from './scripts.ts';
import { abilitiesOf, check, type ReaderSubject, stage } from './subject.ts';

const MAX_STEPS = 10_000;

/** A host's copy of one session, kept by `changesSince`. */
export class Copy {
  entries: Entry[] = [];
  checkpoint?: string;

  /** Takes steps until the copy is whole, or until it has taken `steps`. Gives the entries that it was sent. */
  async update(
    reader: Reader,
    id: string,
    { limit, steps = MAX_STEPS }: { limit?: number; steps?: number } = {},
  ): Promise<Entry[]> {
    const sent: Entry[] = [];
    for (let [taken, hasMore] = [0, true]; hasMore && taken < steps; taken++) {
      const step = await changesSince(reader, id, { checkpoint: this.checkpoint, limit });
      const kept = this.entries.findIndex((entry) => entry.id === step.keepThrough) + 1;
      expect(kept > 0, 'keepThrough names an entry of the copy').toBe(step.keepThrough !== null);
      this.entries = [...this.entries.slice(0, kept), ...step.entries];
      this.checkpoint = step.checkpoint;
      sent.push(...step.entries);
      hasMore = step.hasMore;
    }
    return sent;
  }
}

/** Adds the tests of `changesSince`. */
export function testCopy(subject: ReaderSubject): void {
  const pauses = fc.array(fc.constantFrom('none', 'step', 'whole', 'restart'), { minLength: 1, maxLength: 8 });

  test('keeps a copy equal to a cold read, through writes, undos and restarts', () =>
    check(
      subject,
      fc.tuple(scripts(abilitiesOf(subject)), pauses, fc.integer({ min: 1, max: 5 })),
      async ([script, plan, limit]) => {
        const { id, reader: open, write } = stage(subject);
        const copy = new Copy();
        let reader = open();
        for (const [index, action] of script.entries()) {
          write([action]);
          const pause = index === script.length - 1 ? 'whole' : plan[index % plan.length];
          if (pause === 'restart') reader = open();
          if (pause === 'none') continue;
          await copy.update(reader, id, { limit, steps: pause === 'step' ? 1 : undefined });
          if (pause !== 'step') expect(copy.entries).toEqual(await readAll(reader, id));
        }
      },
    ));

  test('sends a copy only what is new, and nothing while the session is unchanged', async () => {
    const { id, reader: open, write } = stage(subject, plainTurns(20));
    const copy = new Copy();
    expect(await copy.update(open(), id, { limit: 7 })).toEqual(await readAll(open(), id));
    expect(await copy.update(open(), id)).toEqual([]);
    write([prompt('More'), reply('And more')]);
    // Some agents mark the end of a turn only when the next one starts, which changes its last reply.
    expect((await copy.update(open(), id)).length).toBeLessThanOrEqual(3);
    expect(copy.entries).toEqual(await readAll(open(), id));
  });
}
