import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Reader, type SessionRef, turns } from '@turntail/core';
import type { ForkPlan } from '@turntail/core/native';
import { expect, onTestFinished, test } from 'vitest';
import { fingerprint, tempHome } from '../homes.ts';
import { byTurn, readAll } from '../reading.ts';
import { compact, HIDDEN, prompt, reply, tool, undo } from '../script/index.ts';
import { abilitiesOf, type ReaderSubject, stage } from './subject.ts';

/** What `testFork` takes. */
export interface ForkSubject extends Pick<ReaderSubject, 'reader' | 'writer'> {
  forkAt(reader: Reader, ref: SessionRef, turnId: string): Promise<ForkPlan>;
  /** A folder of recorded cases. Those that the agent itself wrote are forked at every finished turn. */
  fixtures: URL;
}

/** Writes a plan's files, as a host would. */
export function carryOut({ files }: ForkPlan): void {
  for (const { path, bytes } of files) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes, { flag: 'wx' });
  }
}

const turnsOf = async (reader: Reader, id: string) => (await turns(reader, id, { limit: 200 })).turns;

/** Adds the tests that every `forkAt` must pass. */
export function testFork(subject: ForkSubject): void {
  const { forkAt } = subject;

  test('plans the hidden records through the end of the turn, with nothing undone or later, and writes nothing', async () => {
    const second = abilitiesOf(subject).undo
      ? [prompt('UNDONE'), reply('UNDONE'), undo(1, 'second')]
      : [prompt('second')];
    const staged = stage(subject, [prompt('first'), reply('kept'), ...second]);
    staged.write([tool({ command: 'ls', output: 'listed' }), reply('done')]);
    staged.write([compact(), prompt('LATER'), reply('LATER')]);
    const [reader, before] = [staged.reader(), fingerprint(staged.home)];
    const plan = await forkAt(reader, staged.id, (await turnsOf(reader, staged.id))[1]?.id ?? '');
    expect(fingerprint(staged.home)).toEqual(before);

    const stored = Buffer.concat(plan.files.map(({ bytes }) => bytes)).toString();
    expect(stored).toContain(HIDDEN);
    expect(stored).not.toMatch(/UNDONE|LATER/);
    carryOut(plan);
    const original = await readAll(reader, staged.id);
    expect(await readAll(reader, plan.id)).toEqual(
      original.slice(0, original.findIndex(({ text }) => text === 'done') + 1),
    );
    expect(await reader.session(plan.id)).toMatchObject({ id: plan.id, cwd: staged.cwd });
  });

  test("refuses a turn that is unfinished or undone, and another agent's reader", async () => {
    const staged = stage(subject, [prompt('first'), reply('kept'), prompt('second'), tool({ command: 'sleep 9' })]);
    const reader = staged.reader();
    const [first = '', second = ''] = (await turnsOf(reader, staged.id)).map(({ id }) => id);
    await expect(forkAt(reader, staged.id, second)).rejects.toThrow(/is not finished/);
    const canUndo = abilitiesOf(subject).undo;
    if (canUndo) staged.write([undo(1, 'instead')]);
    await expect(forkAt(reader, staged.id, canUndo ? second : 'missing')).rejects.toMatchObject({ code: 'not_found' });
    const other = { ...reader, source: { ...reader.source, provider: 'other' } };
    await expect(forkAt(other, staged.id, first)).rejects.toThrow(/needs a reader of/);
  });

  const folder = fileURLToPath(subject.fixtures);
  const captured = readdirSync(folder).filter((name) => {
    const truth = join(folder, name, 'truth.json');
    return existsSync(truth) && JSON.parse(readFileSync(truth, 'utf8')).origin === 'captured';
  });

  test.each(captured)('forks the recorded case %s at every finished turn', async (name) => {
    const reader = subject.reader({ home: tempHome(join(folder, name, 'home')) });
    onTestFinished(() => reader.close());
    for (const { id } of (await reader.sessions()).sessions) {
      const whole = byTurn(await readAll(reader, id));
      for (const [index, turn] of (await turnsOf(reader, id)).entries()) {
        if (!turn.complete) continue;
        const plan = await forkAt(reader, id, turn.id);
        carryOut(plan);
        // A call that never ended reads as pending again, now that no prompt follows it.
        const gist = ({ tools, ...texts }: (typeof whole)[number]) => [texts, tools.map(({ output }) => output)];
        expect(byTurn(await readAll(reader, plan.id)).map(gist)).toEqual(whole.slice(0, index + 1).map(gist));
      }
    }
  });
}
