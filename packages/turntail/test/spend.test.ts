// What every built-in reader says was billed.
import { appendFileSync, cpSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { turns } from '@turntail/core';
import { forkAt as forkClaude } from '@turntail/reader-claude/native';
import { forkAt as forkDsh } from '@turntail/reader-dsh/native';
import { forkAt as forkPi } from '@turntail/reader-pi/native';
import { carryOut, filesIn, plainTurns, scripts, stage, tempHome, undo, writeSession } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { legacyCodexWriter } from '@turntail/writers/codex';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { abilitiesOf, check } from '../../testing/src/suite/subject.ts';
import { createHistory, PROVIDERS, spend } from '../src/index.ts';
import billed from './billed.json' with { type: 'json' };
import { workOf } from './work-of.ts';

const FIXTURES = join(import.meta.dirname, '../../../fixtures');
/** The input of each of OpenCode's title requests, as its scripted model reported it. */
const TITLE_INPUT = 611;

const subjectOf = (provider, writer = writerFor(provider)) => ({ reader: PROVIDERS[provider], writer, runs: 10 });
const totalOf = async (readers, options = {}) => (await spend(readers, options)).total;
const transcriptsIn = (home) => filesIn(home).filter((path) => path.endsWith('.jsonl'));

function readerIn(home, provider) {
  const history = createHistory({ home });
  onTestFinished(() => history.close());
  return history.reader(provider);
}

const recorded = (name) => readerIn(tempHome(join(FIXTURES, name, 'home')), name.split('/')[0]);

/** A session's requests, each in its final form. An observer turns every shortcut off. */
async function requestsOf(reader, id, observe?) {
  const requests = {};
  const keep = ({ usage, ...request }) => {
    if ((usage?.output ?? -1) > (requests[request.key]?.usage?.output ?? -2))
      requests[request.key] = { ...request, usage };
  };
  await (await reader.source.open(id)).spend(keep, { observe });
  return requests;
}

// In billed.json, `sessions` has what the scripted model reported for a conversation, and `store` all that was billed.
test.each(Object.entries(billed))('%s adds up to what the model reported', async (name, { store, sessions = {} }) => {
  const reader = recorded(name);
  const { total, rows, problems } = await spend(reader, { by: ['session'] });
  expect(problems).toEqual([]);
  if (store) {
    const { input, output, cacheRead = 0, cacheWrite = 0 } = total.usage;
    const { recordedUsd, ...tokens } = store;
    expect({ input, output, cached: cacheRead + cacheWrite }).toMatchObject(tokens);
    if (recordedUsd) expect(total.recordedUsd).toBeCloseTo(recordedUsd, 6);
  }
  for (const [id, reported] of Object.entries(sessions)) {
    const { usage } = await totalOf(reader, { session: id });
    const input = usage.input + (reported.inputHasCache ? usage.cacheRead : 0);
    expect(input).toBe(reported.input + (reported.lacksTitle ? TITLE_INPUT : 0));
    if (reported.lacksTitle) expect(usage.output).toBeGreaterThan(reported.output);
    else expect(usage.output).toBe(reported.output);
  }
  // Asking for one session reads only a part of the store, and must tell the same copies.
  for (const { session, provider, ...spent } of rows) expect(await totalOf(reader, { session })).toEqual(spent);
});

describe.each([
  ...['claude', 'qoder', 'codex', 'pi', 'omp', 'omo', 'kimi', 'dsh', 'opencode', 'antigravity'].map((id) => [
    id,
    subjectOf(id),
  ]),
  ['legacy codex', subjectOf('codex', legacyCodexWriter)],
])('%s', (name, subject) => {
  const conversations = () => scripts(abilitiesOf(subject)).map((script) => [...plainTurns(1, 900), ...script]);

  test('a copy of the store changes no total, and the shortcuts change no request', () =>
    check(subject, conversations(), async (script) => {
      const staged = stage(subject, script);
      staged.finish();
      const reader = staged.reader();
      const total = await totalOf(reader);
      expect(total.requests).toBeGreaterThan(0);
      expect(await totalOf([reader, staged.reader({ home: tempHome(staged.home) })])).toEqual(total);
      expect(await requestsOf(reader, staged.id)).toEqual(await requestsOf(reader, staged.id, () => {}));
    }));

  // OpenCode deletes what is undone, and its writer keeps no running total. A recorded store stands in, below.
  if (name === 'opencode' || name === 'antigravity') return;
  test('an undo lowers no total', ({ skip }) => {
    skip(!abilitiesOf(subject).undo);
    return check(subject, conversations(), async (script) => {
      const staged = stage(subject, script);
      const reader = staged.reader();
      const before = await totalOf(reader);
      staged.write([undo(1, 'instead')]);
      expect(await totalOf(reader)).toEqual(before);
    });
  });
});

test.each([
  ['claude', forkClaude],
  ['pi', forkPi],
  ['dsh', forkDsh],
])("forking a %s session, and the forks in turn, changes no total and no session's share", (provider, forkAt) => {
  const subject = subjectOf(provider);
  const inputs = fc.tuple(scripts(abilitiesOf(subject)), fc.array(fc.nat(), { minLength: 1, maxLength: 3 }));
  return check(subject, inputs, async ([script, choices]) => {
    const staged = stage(subject, [...plainTurns(2, 900), ...script, ...plainTurns(1, 990)]);
    const reader = staged.reader();
    const before = await spend(reader, { by: ['session'] });
    let { id } = staged;
    for (const choice of choices) {
      const finished = (await turns(reader, id, { limit: 200 })).turns.filter(({ complete }) => complete);
      // Files that are made within one tick of the clock are of the same age.
      await new Promise((resolve) => setTimeout(resolve, 20));
      const plan = await forkAt(reader, id, finished[choice % finished.length].id);
      carryOut(plan);
      id = plan.id;
      expect(await spend(reader, { by: ['session'] })).toEqual(before);
      expect((await totalOf(reader, { session: id })).requests).toBe(0);
    }
  });
});

test.each(['claude/basic', 'claude/fork', 'codex/basic'])(
  'the shortcut through %s equals a full parse, however its lines are torn, glued or changed',
  (name) => {
    const edits = [
      (line, at) => line.slice(0, at % line.length),
      (line, at) => `${line.slice(0, at % line.length)}\n`,
      (line) => line.trimEnd(),
      (line) => line.replace('\n', '\r\n'),
      (line) => line + line.replaceAll('"output_tokens":', '"output_tokens":9'),
      (line) => line.replaceAll('_1h_input_tokens":0', '_1h_input_tokens":7'),
      (line) => line.replaceAll(/"(cache_read|cached)_input_tokens":\d+/g, '"$1_input_tokens":null'),
      (line) => line.replaceAll('"model":"', '"model":"模\\"'),
      (line) =>
        line.replace('"iterations":[]', '"iterations":[{"type":"compaction","input_tokens":5,"output_tokens":6}]'),
      (line) => line.replace('"content":[', '"content":[{"usage":{"input_tokens":1,"output_tokens":99999}},'),
      (line) => line.replace('"type":"assistant"', '"type":"user"'),
      (line) => line.replace(',"timestamp"', ',"costUSD":0.25,"timestamp"'),
      (line) => line.replace(/"requestSessionId":"./, '"requestSessionId":"x'),
      (line) => line.replaceAll('":', '": '),
    ];
    const subject = { ...subjectOf(name.split('/')[0]), runs: 40 };
    const changes = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...edits), fc.nat()), { minLength: 3, maxLength: 8 });
    return check(subject, changes, async (chosen) => {
      const home = tempHome(join(FIXTURES, name, 'home'));
      for (const path of transcriptsIn(home)) {
        const lines = readFileSync(path, 'utf8').split(/(?<=\n)/);
        const counted = [...lines.keys()].filter((index) => lines[index].includes('"output_tokens":'));
        for (const [pick, edit, at] of counted.length > 0 ? chosen : []) {
          const index = counted[pick % counted.length];
          lines[index] &&= edit(lines[index], at);
        }
        writeFileSync(path, lines.join(''));
      }
      const reader = subject.reader({ home });
      for (const { id } of (await reader.sessions()).sessions) {
        expect(await requestsOf(reader, id)).toEqual(await requestsOf(reader, id, () => {}));
      }
    });
  },
);

test.each(['claude/basic', 'codex/basic'])('the responses of %s are counted without being parsed', async (name) => {
  const reader = recorded(name);
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  expect((await totalOf(reader)).requests).toBeGreaterThan(4);
  expect(parse.mock.calls.filter(([text]) => /"type":"(assistant|token_usage_record)"/.test(text))).toEqual([]);
});

test("OpenCode 2's undone turns are counted from its running total, and said to be", async () => {
  const { rows, caveats } = await spend(recorded('opencode/v2-branch'), { by: ['session'] });
  // The session's three surviving responses took 22,587 tokens.
  expect(rows.find(({ session }) => session.endsWith('9ch6')).usage.input).toBe(60_295);
  expect(caveats).toMatchObject([{ provider: 'opencode', code: 'totals' }]);
});

test("Hermes's totals come with their model and their number of requests", async () => {
  expect(await spend(recorded('hermes/basic'), { by: ['model'] })).toMatchObject({
    rows: [{ model: 'lab-model', requests: 9, usage: { input: 44_685, output: 594 } }],
    caveats: [{ code: 'totals' }],
  });
});

test("Antigravity's requests get their model from another table", async () => {
  const { total, rows } = await spend(recorded('antigravity/basic'), { by: ['model'] });
  expect(total.usage).toMatchObject({ input: 39_429, output: 639 });
  expect(rows.map(({ model }) => model)).toEqual(['lab-model']);
});

test.each(['cursor', 't3'])('%s is reported as keeping no counts, and not as 0', async (provider) => {
  const staged = stage(subjectOf(provider), plainTurns(1));
  const { total, rows, caveats } = await spend(staged.reader(), { by: ['provider'] });
  expect([total.usage, rows]).toEqual([{}, []]);
  expect(caveats).toMatchObject([{ provider, code: 'no_counts' }]);
  expect((await spend(staged.reader(), { cwd: '/elsewhere' })).caveats).toEqual([]);
});

test("Claude Code's advisor counts under its own model, and a side agent's copy does not count", async () => {
  const staged = stage(subjectOf('claude'), plainTurns(1));
  const [path] = transcriptsIn(staged.home);
  const iterations = [
    { type: 'message', input_tokens: 3, output_tokens: 4 },
    { type: 'advisor_message', model: 'advisor', input_tokens: 500, output_tokens: 60 },
  ];
  const message = { id: 'own', model: 'small', content: [], usage: { input_tokens: 3, output_tokens: 4, iterations } };
  const side = join(path.replace('.jsonl', ''), 'subagents', 'agent-aside_question-1.jsonl');
  cpSync(path, side);
  writeFileSync(side, `${JSON.stringify({ type: 'assistant', message })}\n`, { flag: 'a' });

  const { rows } = await spend(staged.reader(), { by: ['model'] });
  expect(rows.map(({ model, usage }) => [model, usage.output])).toEqual([
    ['advisor', 60],
    ['claude-sonnet-4-6', 112],
    ['small', 4],
  ]);
});

test("a legacy Codex fork's copies stay out of a period that starts after their source ended", async () => {
  const home = tempHome(join(FIXTURES, 'codex/legacy-fork/home'));
  const [source] = transcriptsIn(home).sort();
  const ended = new Date('2026-12-25T09:55:31Z');
  utimesSync(source, ended, ended);
  const fork = readdirSync(dirname(source)).sort()[1];
  utimesSync(join(dirname(source), fork), ended, new Date('2026-12-25T09:56:00Z'));
  const total = await totalOf(readerIn(home, 'codex'), { from: '2026-12-25T09:55:35Z' });
  expect(total).toMatchObject({ requests: 1, usage: { output: 54 } });
});

test.each(['claude', 'codex'])('a second call reads only the %s session that has grown', async (provider) => {
  const staged = stage(subjectOf(provider), plainTurns(2));
  for (let seed = 1; seed <= 20; seed++) writeSession(writerFor(provider), staged.home, plainTurns(2), { seed });
  // A file that has only just been written is never trusted to be as it was.
  await new Promise((resolve) => setTimeout(resolve, 50));
  const reader = staged.reader();
  const first = await workOf(() => spend(reader));
  expect((await workOf(() => spend(reader))).opened).toBe(0);

  staged.write(plainTurns(1, 3));
  let total;
  const again = await workOf(async () => {
    total = await totalOf(reader);
  });
  expect(total.requests).toBe(86);
  expect(again.opened).toBeLessThanOrEqual(first.opened / 20);
});

test("a moved Codex thread's directory is looked for only when a call needs it, and its requests are not read again", async () => {
  const home = tempHome(join(FIXTURES, 'codex/basic/home'));
  const [path] = transcriptsIn(join(home, '.codex', 'sessions'));
  const padding = `${JSON.stringify({ type: 'event_msg', payload: { type: 'padding', text: ' '.repeat(1e6) } })}\n`;
  appendFileSync(path, `${padding}${JSON.stringify({ type: 'turn_context', payload: { cwd: '/moved' } })}\n`);
  await new Promise((resolve) => setTimeout(resolve, 40));
  const reader = readerIn(home, 'codex');
  const total = await totalOf(reader);
  let rows = [];
  const { bytes } = await workOf(async () => ({ rows } = await spend(reader, { by: ['cwd'] })));
  expect(rows).toEqual([{ cwd: '/moved', ...total }]);
  expect(bytes).toSatisfy((count) => count > 0 && count < 200_000);
  expect(await totalOf(readerIn(home, 'codex'), { cwd: '/moved' })).toEqual(total);
});

test('a file that ended before the period is not opened', async () => {
  const staged = stage(subjectOf('claude'), plainTurns(2));
  utimesSync(transcriptsIn(staged.home)[0], new Date('2026-01-01T12:00Z'), new Date('2026-01-01T12:00Z'));
  expect((await workOf(() => spend(staged.reader(), { from: '2026-01-02', timeZone: 'UTC' }))).opened).toBe(0);
  expect((await totalOf(staged.reader(), { from: '2026-01-01', timeZone: 'UTC' })).requests).toBe(4);
});

test('an unreadable session is a problem, a damaged record a diagnostic, and neither hides the rest', async () => {
  const staged = stage(subjectOf('claude'), plainTurns(1));
  const [path] = transcriptsIn(staged.home);
  const other = '00000000-0000-4000-8000-000000000000';
  writeFileSync(join(dirname(path), `${other}.jsonl`), 'not a transcript\n');
  writeFileSync(path, '{"type":"assistant","message":{"usage":{"input_tokens":5,\n', { flag: 'a' });
  expect(await spend(staged.reader())).toMatchObject({
    total: { requests: 2 },
    problems: [{ provider: 'claude', session: other, code: 'unsupported_format' }],
    diagnostics: [{ code: 'damaged_record', count: 1 }],
  });
});
