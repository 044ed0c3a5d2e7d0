import { mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { HistoryError, turns } from '@turntail/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filesIn, tempHome } from '../homes.ts';
import { collect, outcomeOf, readAll } from '../reading.ts';
import { prompt, reply, writeSession } from '../script/index.ts';
import { plainTurns, scripts } from './scripts.ts';
import { abilitiesOf, check, type ReaderSubject, stage } from './subject.ts';

const OUTSIDE = 'CANARY_OUTSIDE';
const place = fc.double({ min: 0, max: 1, noNaN: true });
const fragments = fc.constantFrom('\n', '\0\0\0\0', '{', '}', '"', 'null', '[]', '{}\n', '{"__proto__":{"type":1}}\n');

/** Replaces a stretch of a file with other bytes, or with a copy of another stretch. */
const mutation = fc.record({
  file: fc.nat(),
  at: fc.oneof(
    fc.constant(0),
    place,
    fc.nat(1000).map((step) => step / 1000),
  ),
  removes: fc.oneof(fc.nat(40), fc.nat(4000), fc.constant(Infinity)),
  inserts: fc.oneof(
    fc.uint8Array({ maxLength: 200 }),
    fragments.map((text) => Buffer.from(text)),
    fc.nat(1000),
  ),
});

/** Adds the tests of stores, ids and cursors that are damaged or made up. */
export function testHostileInput(subject: ReaderSubject): void {
  test('answers any bytes with a result or a HistoryError', () =>
    check(
      subject,
      fc.tuple(scripts(abilitiesOf(subject)), fc.array(mutation, { minLength: 1, maxLength: 5 })),
      async ([script, mutations]) => {
        const { id, home, cwd, reader: open, finish } = stage(subject, script);
        finish();
        const files = filesIn(home);
        for (const { file, at, removes, inserts } of mutations) {
          const path = files[file % files.length] ?? '';
          const bytes = readFileSync(path);
          const start = Math.floor(at * bytes.length);
          const middle =
            typeof inserts === 'number' ? bytes.subarray((inserts / 1000) * bytes.length).subarray(0, 3000) : inserts;
          writeFileSync(path, Buffer.concat([bytes.subarray(0, start), middle, bytes.subarray(start + removes)]));
        }

        const reader = open();
        await reader.sessions({ subagents: true });
        await outcomeOf(reader.session({ cwd }));
        await outcomeOf(turns(reader, id));
        const paged = await outcomeOf(readAll(reader, id, { limit: 2 }));
        const streamed = await outcomeOf(collect(reader.entries(id)));
        if (!(paged instanceof HistoryError)) expect(streamed).toEqual(paged);
      },
    ));

  test('answers any id or cursor with the right page or a HistoryError', async () => {
    const { id, reader: open } = stage(subject, plainTurns(3));
    const reader = open();
    const { cursor } = await reader.page(id, { limit: 2 });
    const real = cursor ?? '';
    const strings = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom(
        '',
        '.',
        '..',
        '*',
        '%',
        '__proto__',
        `../${id}`,
        `${id}/`,
        `${id}\0`,
        "' OR 1=1 --",
        'x'.repeat(100_000),
      ),
      fc.tuple(fc.nat(real.length - 1), fc.string()).map(([at, text]) => real.slice(0, at) + text + real.slice(at + 1)),
    );
    await check({ ...subject, runs: 200 }, strings, async (text) => {
      fc.pre(text !== real);
      await expect(reader.page(id, { cursor: text })).rejects.toMatchObject({ code: 'cursor_invalid' });
      await expect(reader.sessions({ cursor: text })).rejects.toMatchObject({ code: 'cursor_invalid' });
      await expect(reader.page(text)).rejects.toMatchObject({
        code: expect.stringMatching(/not_found|invalid_argument/),
      });
    });
  });

  test('reads nothing outside its roots, by an id or through a link', async () => {
    const { id, home, reader: open, finish } = stage(subject, [prompt(OUTSIDE), reply(OUTSIDE)]);
    finish();
    const elsewhere = tempHome();
    const other = writeSession(subject.writer, elsewhere, [prompt(OUTSIDE)], { seed: 1 });
    const ids = filesIn(elsewhere).flatMap((target) =>
      filesIn(home).map((path) => relative(dirname(path), target).replace(/\.\w+$/, '')),
    );
    for (const wrong of [other, ...ids]) await expect(open().page(wrong)).rejects.toMatchObject({ code: 'not_found' });

    for (const path of filesIn(home)) {
      const target = join(elsewhere, 'moved', relative(home, path));
      mkdirSync(dirname(target), { recursive: true });
      renameSync(path, target);
      symlinkSync(target, path);
    }
    await expect(open().page(id)).rejects.toMatchObject({
      code: 'access_denied',
      message: expect.stringContaining('roots'),
    });
    expect(JSON.stringify(await open().sessions())).not.toContain(OUTSIDE);
  });
}
