import { DEFAULT_BOUNDS, type Entry, HistoryError, type ToolCall, type View } from '@turntail/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fingerprint } from '../homes.ts';
import { byTurn, collect, follow, outcomeOf, readAll, readPages } from '../reading.ts';
import { expectedTurns, HIDDEN, prompt, reply, type ScriptedEdit } from '../script/index.ts';
import { labelsIn, scripts } from './scripts.ts';
import { abilitiesOf, check, type ReaderSubject, stage } from './subject.ts';

const views = fc.constantFrom<View>('full', 'conversation');
const between = (min: number, max: number) => fc.integer({ min, max });
const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

const smallBounds = fc.record(
  {
    pageEntries: between(1, 5),
    pageBytes: between(1024, 8000),
    entryBytes: between(256, 3000),
    textBytes: between(1, 200),
    toolInputBytes: between(4, 200),
    toolOutputBytes: between(1, 200),
    diffBytes: between(1, 200),
    toolsPerEntry: between(1, 3),
    jsonDepth: between(1, 3),
  },
  { requiredKeys: [] },
);

/** Adds the tests of what must hold for any conversation. */
export function testProperties(subject: ReaderSubject): void {
  const conversations = () => scripts(abilitiesOf(subject));

  test('reads any conversation as it was scripted', () =>
    check(subject, conversations(), async (script) => {
      const { id, cwd, reader } = stage(subject, script);
      const [turns, expected] = [byTurn(await readAll(reader(), id)), expectedTurns(script)];
      expect(turns.map(({ prompt, replies, tools }) => [prompt, replies, tools.length])).toEqual(
        expected.map((turn) => [
          turn.prompt.toWellFormed(),
          turn.replies.map((text) => text.toWellFormed()),
          turn.calls.length + (turn.edits?.length ?? 0),
        ]),
      );
      const calls = turns.flatMap((turn) => turn.tools);
      const [edits, tools] = [calls.filter(({ kind }) => kind === 'edit'), calls.filter(({ kind }) => kind !== 'edit')];
      for (const [index, scripted] of expected.flatMap((turn) => turn.edits ?? []).entries()) {
        expectEdit(edits[index], scripted, cwd);
      }
      for (const [index, { command, output, failed }] of expected.flatMap(({ calls }) => calls).entries()) {
        const call = tools[index];
        expect(call?.kind).toBe('execute');
        expect(labelsIn(call?.input)).toEqual(labelsIn(command));
        if (subject.outcomes === false) expect(['unknown', 'pending', 'interrupted']).toContain(call?.status);
        else if (output === undefined) expect(['pending', 'interrupted']).toContain(call?.status);
        else
          expect(call).toMatchObject({
            status: failed ? 'error' : 'ok',
            output: expect.stringContaining(output.toWellFormed()),
          });
      }
    }));

  test('passes no bound, splits no character, and marks what it clips', () =>
    check(
      subject,
      fc.tuple(conversations(), fc.oneof(fc.constant({}), smallBounds, smallBounds)),
      async ([script, custom]) => {
        const { id, reader } = stage(subject, script);
        const bounds = { ...DEFAULT_BOUNDS, ...custom };
        const whole = await readAll(reader(), id);
        const pages = await readPages(reader({ bounds: custom }), id, { limit: 1000 });
        for (const page of pages) {
          expect(page.entries.length).toBeLessThanOrEqual(bounds.pageEntries);
          expect(sizeOf(page)).toBeLessThanOrEqual(bounds.pageBytes);
          expect(JSON.parse(JSON.stringify(page))).toStrictEqual(page);
        }
        const entries = pages.toReversed().flatMap((page) => page.entries);
        expect(entries.map((entry) => entry.id)).toEqual(whole.map((entry) => entry.id));
        for (const [index, entry] of entries.entries()) expectWithin(entry, whole[index] as Entry, bounds);
      },
    ));

  test('gives the whole conversation once, at any page size and scan budget, with appends between the pages', () =>
    check(
      subject,
      fc.tuple(
        conversations(),
        views,
        between(1, 6),
        fc.option(between(1, 4000), { nil: undefined, freq: 2 }),
        between(0, 900),
      ),
      async ([script, view, limit, scanBytes, growth]) => {
        // A finished turn, so that what is appended changes none of the entries before it.
        const { id, reader, queue, disk } = stage(subject, [...script, prompt('Last'), reply('Done')]);
        const whole = await readAll(reader(), id, { view });
        expect(await collect(reader().entries(id, { view }))).toEqual(whole);
        expect(await collect(reader().entries(id, { view, order: 'newest' }))).toEqual(whole.toReversed());

        queue([prompt('More'), reply('And more'), prompt('Yet more')]);
        const paged = await readAll(reader({ bounds: { scanBytes } }), id, {
          view,
          limit,
          between: () => disk.flush(growth),
        });
        expect(paged).toEqual(whole);
      },
    ));

  test('feeds updates that fold into a cold read, wherever the writes are torn', () =>
    check(
      subject,
      fc.tuple(conversations(), fc.array(between(1, 1500), { minLength: 1, maxLength: 12 })),
      async ([script, cuts]) => {
        const { id, reader, queue, disk } = stage(subject);
        const viewers = (['full', 'conversation'] as const).map((view) => follow(reader(), id, { view }));
        queue(script);
        const probe = reader();
        let hasOpened = false;
        // The pieces grow, so that a long conversation ends too.
        for (let [piece, isLeft] = [0, true]; isLeft; piece++) {
          isLeft = disk.flush((cuts[piece % cuts.length] ?? 1) + piece ** 2 * 8);
          // A session may fail to open until its first record is whole, and never after it has opened.
          const outcome: unknown = hasOpened || (await outcomeOf(probe.page(id)));
          const failsWith = outcome instanceof HistoryError ? outcome.code : undefined;
          hasOpened = !failsWith;
          for (const viewer of viewers) await viewer.settle({ failsWith });
        }
        for (const viewer of viewers) {
          expect(viewer.entries.length).toBeGreaterThan(0);
          viewer.subscription.close();
        }
      },
    ));

  test('exports nothing hidden or undone, and leaves the store as it was', () =>
    check(subject, conversations(), async (script) => {
      const { id, home, reader: open, finish } = stage(subject, script);
      finish();
      const before = fingerprint(home);
      const reader = open();
      const pages = [await readPages(reader, id, { limit: 3 }), await readPages(reader, id, { view: 'conversation' })];
      const sessions = [await reader.sessions({ subagents: true }), await reader.session(id)];
      reader.close();

      expect(JSON.stringify([pages, sessions])).not.toContain(HIDDEN);
      const visible = labelsIn(expectedTurns(script));
      expect([...labelsIn(pages.flat().map((page) => page.entries))].filter((label) => !visible.has(label))).toEqual(
        [],
      );
      expect(fingerprint(home)).toEqual(before);
    }));
}

function expectEdit(call: ToolCall | undefined, { path, before, after }: ScriptedEdit, cwd: string): void {
  // A store that records no directory cannot make a relative path absolute.
  expect(call?.changes).toMatchObject([{ path: expect.toBeOneOf([`${cwd}/${path}`, path]), op: 'update' }]);
  const { diff = '', added, removed } = call?.changes?.[0] ?? {};
  const lines = (sign: string) => diff.split('\n').filter((line) => line.startsWith(sign));
  expect(diff).toMatch(/^@@ -\d+,\d+ \+\d+,\d+ @@\n/);
  expect([labelsIn(lines('-')), labelsIn(lines('+'))]).toEqual([labelsIn(before), labelsIn(after)]);
  expect([removed, added]).toEqual([lines('-').length, lines('+').length]);
}

function expectWithin(entry: Entry, whole: Entry, bounds: typeof DEFAULT_BOUNDS): void {
  expect(sizeOf(entry)).toBeLessThanOrEqual(Math.min(bounds.entryBytes, bounds.pageBytes / 2));
  expectClipped(entry.text, whole.text, bounds.textBytes, entry.omitted?.includes('text'));
  if (entry.role !== 'assistant' || whole.role !== 'assistant') return;

  expect(entry.tools.length).toBeLessThanOrEqual(bounds.toolsPerEntry);
  expect(entry.omitted?.includes('tools') ?? false).toBe(entry.tools.length < whole.tools.length);
  for (const [index, call] of entry.tools.entries()) {
    const { input, output = '', changes = [] } = whole.tools[index] ?? {};
    expectClipped(call.output ?? '', output, bounds.toolOutputBytes, call.omitted?.includes('output'));
    for (const [at, { diff = '', omitted, added }] of call.changes?.entries() ?? []) {
      expectClipped(diff, changes[at]?.diff ?? '', bounds.diffBytes, omitted !== undefined);
      expect(added).toBe(changes[at]?.added);
    }
    expect(call.omitted?.includes('changes') ?? false).toBe((call.changes?.length ?? 0) < changes.length);
    expect(sizeOf(call.input)).toBeLessThanOrEqual(bounds.toolInputBytes);
    expect(JSON.stringify(call.input)).not.toMatch(/(?<!\\)(\\\\)*\\ud[89a-f]/);
    expect(call.omitted?.includes('input') ?? false).toBe(JSON.stringify(call.input) !== JSON.stringify(input));
  }
}

function expectClipped(text: string, whole: string, bytes: number, isMarked = false): void {
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(bytes);
  expect(text.isWellFormed() && whole.startsWith(text)).toBe(true);
  expect(isMarked).toBe(text !== whole);
}
