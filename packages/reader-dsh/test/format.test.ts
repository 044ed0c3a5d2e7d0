import { appendFileSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { activityOf, turns } from '@turntail/core';
import { byTurn, carryOut, filesIn, follow, plainTurns, prompt, readAll, stage, tempHome } from '@turntail/testing';
import { dshWriterOf } from '@turntail/writers/dsh';
import { toFrame } from '@turntail/writers/zstd';
import { describe, expect, test, vi } from 'vitest';
import { expand } from '../../core/src/formats/zstd/expand.ts';
import { frameAt } from '../../core/src/formats/zstd/frames.ts';
import { dsh } from '../src/index.ts';
import { forkAt } from '../src/native.ts';

vi.mock('../../core/src/formats/zstd/expand.ts', { spy: true });
vi.mock('../../core/src/formats/zstd/frames.ts', { spy: true });

const compressed = { reader: dsh, writer: dshWriterOf(0, toFrame) };
const fixture = (name: string) => fileURLToPath(new URL(`../../../fixtures/dsh/${name}/home`, import.meta.url));

let seq = 0;
const lines = (...rows: object[]) => Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
const header = (version = 0) => ({ type: 'session', version, id: 'one', createdAt: 1, cwd: '/srv/app' });
const row = (type: string, data: object) => ({ type, seq: seq++, time: 1, data, surfaceOp: 'append' });
const said = (text: string) => row('user/message', { content: [{ type: 'text', text }], source: { kind: 'user' } });
const answered = (...content: object[]) => row('assistant/message', { message: { content } });

function store(name: string, ...parts: Buffer[]) {
  const home = tempHome();
  const folder = join(home, '.dsh/sessions/--srv-app--/one');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), Buffer.concat(parts));
  return { home, folder, path: join(folder, name), reader: dsh({ home }) };
}

const framed = (...frames: Buffer[]) => store('session.jsonl.zstd', toFrame(lines(header())), ...frames);

async function recorded(name: string) {
  const reader = dsh({ home: fixture(name) });
  const id = (await reader.sessions()).sessions[0]?.id ?? '';
  const entries = await readAll(reader, id);
  return { reader, id, entries, calls: byTurn(entries).flatMap(({ tools }) => tools) };
}

/** A frame of blocks that each repeat one byte 128 Ki times. */
function bomb(blocks: number, window = 0x58): Buffer {
  const body = Array.from({ length: blocks }, (_, index) => [index === blocks - 1 ? 3 : 2, 0, 0x10, 0x20]);
  return Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, window, ...body.flat()]);
}

describe('frames', () => {
  test('finds only new frames, and expands only those that a page needs', async () => {
    const { id, reader: open, write } = stage(compressed, plainTurns(200));
    const reader = open();
    await reader.page(id, { limit: 3 });
    write([prompt('More')]);
    vi.clearAllMocks();
    expect((await reader.page(id, { limit: 3 })).entries.at(-1)?.text).toBe('More');
    expect(vi.mocked(expand).mock.calls.length).toBeGreaterThan(0);
    // The page's own, and the first three, which say how large the model's context is.
    expect(vi.mocked(expand).mock.calls.length).toBeLessThan(13);
    expect(vi.mocked(frameAt).mock.calls.length).toBeLessThan(15);
  });

  test('waits for a torn last frame, and goes on when dsh cuts it off', async () => {
    const { reader, path } = framed(toFrame(lines(said('One'))));
    const whole = readFileSync(path).length;
    appendFileSync(path, toFrame(lines(said('Lost'))).subarray(0, -2));
    const viewer = follow(reader, 'one');
    await viewer.settle();
    truncateSync(path, whole);
    appendFileSync(path, toFrame(lines(said('Two'))));
    await viewer.settle();
    expect(viewer.entries.map(({ text }) => text)).toEqual(['One', 'Two']);
    expect(viewer.updates.map(({ type }) => type)).toEqual(['reset', 'change']);
  });

  test('pages inside one frame of many blocks, past a skippable frame', async () => {
    const texts = Array.from({ length: 40 }, (_, index) => `${index} ${'word '.repeat(4000)}`);
    const { reader } = framed(Buffer.from([0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9]), toFrame(lines(...texts.map(said))));
    expect((await readAll(reader, 'one', { limit: 7 })).map(({ text }) => text)).toEqual(texts);
  });

  test('lists a log with bytes between its frames as corrupt', async () => {
    const { reader } = framed(Buffer.from('not a frame'), toFrame(lines(said('One'))));
    expect((await reader.sessions()).sessions).toMatchObject([{ id: 'one', problem: 'corrupt' }]);
    await expect(reader.page('one')).rejects.toMatchObject({ code: 'corrupt' });
  });

  test.each([
    ['a Huffman table that takes no bits', '28b52ffd0038650000a2000204f003ffffffffff00'],
    ['sequences that copy 6 GB into one block', '28b52ffd00384d000000ffffff5400003401'],
  ])('calls a frame with %s corrupt', async (_, frame) => {
    await expect(framed(Buffer.from(frame, 'hex')).reader.page('one')).rejects.toMatchObject({ code: 'corrupt' });
  });

  test('lists a log whose checksum is wrong as corrupt', async () => {
    const home = tempHome(fixture('basic'));
    const [path = ''] = filesIn(home);
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.fill(0, bytes.length - 4));
    expect((await dsh({ home }).sessions()).sessions).toMatchObject([{ problem: 'corrupt' }]);
  });

  test.each([
    ['expands to 7 GiB', bomb(56_000), 'recordBytes'],
    ['asks for a window of 1 GiB', bomb(8000, 20 << 3), 'window'],
    ['has too many blocks', bomb(70_000), 'blocks'],
  ])('refuses a frame that %s', async (_, frame, cause) => {
    const reader = dsh({ home: framed(frame).home, bounds: { recordBytes: 1024 * 1024 } });
    await expect(reader.page('one')).rejects.toMatchObject({
      code: 'too_large',
      message: expect.stringContaining(cause),
    });
  });
});

describe('files', () => {
  test('refuses a log whose lines end in carriage returns alone', async () => {
    const { reader } = store(
      'session.jsonl',
      Buffer.from(lines(header(), said('One')).toString().replaceAll('\n', '\r')),
    );
    await expect(reader.page('one')).rejects.toMatchObject({ code: 'unsupported_format' });
  });

  test('follows a session into the file of a newer format, and refuses one that it does not know', async () => {
    const first = said('One');
    const { reader, folder } = store('session.jsonl', lines(header(), first));
    const viewer = follow(reader, 'one');
    await viewer.settle();
    writeFileSync(join(folder, 'session.v4.jsonl'), lines(header(4), first, said('Two')));
    await viewer.until(() => viewer.entries.length === 2);
    writeFileSync(join(folder, 'session.v5.jsonl'), lines(header(5)));
    await viewer.until(() => viewer.updates.at(-1)?.type === 'unavailable');
    expect((await reader.sessions()).sessions).toMatchObject([{ problem: 'unsupported_format' }]);
  });

  test.each([1, 2])('reads format %i', async (version) => {
    const { reader } = store(`session.v${version}.jsonl`, lines(header(version), said('One')));
    expect(await readAll(reader, 'one')).toMatchObject([{ text: 'One' }]);
  });

  test('finds a title in a plain file, whether it is appended whole or in two writes', async () => {
    const { reader, path } = store('session.jsonl', lines(header(), said('One')));
    const opened = await reader.source.open('one');
    async function titleAfter(bytes) {
      appendFileSync(path, bytes);
      await opened.refresh();
      return (await opened.describe()).title;
    }
    await opened.describe();
    const [whole, split] = ['Whole', 'Split'].map((title) => lines(row('session/title', { title })));
    expect(await titleAfter(whole)).toBe('Whole');
    expect(await titleAfter(split.subarray(0, -9))).toBe('Whole');
    expect(await titleAfter(split.subarray(-9))).toBe('Split');
  });

  test('tells the feed of a rename and of archiving', async () => {
    const { reader, home, path } = framed(toFrame(lines(said('One'))));
    const viewer = follow(reader, 'one');
    const session = () => viewer.updates.flatMap((update) => ('session' in update ? [update.session] : [])).at(-1);
    await viewer.settle();
    appendFileSync(path, toFrame(lines(row('session/title', { title: 'Named' }))));
    await viewer.until(() => session()?.title === 'Named');
    mkdirSync(join(home, '.dsh/storages'));
    writeFileSync(join(home, '.dsh/storages/workspace.json'), '{"global":{"archivedSessionIds":["one"]}}');
    await viewer.until(() => session()?.archived);
    expect(await reader.session({ path })).toMatchObject({ id: 'one', title: 'Named', archived: true });
  });
});

describe('turns', () => {
  test('calls a turn complete only once dsh has ended it, whatever its last entry', async () => {
    const { reader, path } = store(
      'session.jsonl',
      lines(header(), said('One'), answered({ type: 'text', text: 'Yes' })),
    );
    const isComplete = async () => (await turns(reader, 'one')).turns.at(-1)?.complete;
    const end = () => row('turn/end', { reason: { kind: 'completed' } });
    expect(await isComplete()).toBe(false);
    appendFileSync(path, lines(end(), row('command/run', { name: 'plan' })));
    expect(await isComplete()).toBe(true);
    appendFileSync(
      path,
      lines(said('Two'), answered({ type: 'tool-call', id: 'c', name: 'bash', arguments: '{}' }), end()),
    );
    expect(await isComplete()).toBe(true);
  });

  test('tells refusals, interrupts and made-up results apart', async () => {
    expect((await recorded('denied')).calls[0]?.status).toBe('denied');
    const { calls } = await recorded('v4-interrupt');
    expect(calls.map(({ status, output }) => [status, output])).toEqual([
      ['interrupted', 'Error: tool call aborted'],
      ['interrupted', undefined],
    ]);
  });

  test('reads questions, plans, commands and the launch of a subagent', async () => {
    expect((await recorded('question')).calls[0]?.questions).toMatchObject([{ answer: expect.stringMatching(/\w/) }]);
    expect((await recorded('plan')).calls[0]?.plan?.map(({ status }) => status)).toContain('active');
    const notices = (await recorded('slash')).entries.filter(({ role }) => role === 'notice');
    expect(notices.map(({ text }) => text)).toEqual(['/plan', '/plan off']);
    const { reader, id, calls } = await recorded('subagent-background');
    expect(await reader.session(calls[0]?.subagent ?? '')).toMatchObject({ parent: id });
  });

  test.each([
    ['branch', { seedLength: 29 }, {}],
    ['v4-branch', { isSeeded: true }, { inherited: true }],
  ])('marks a fork of %s as dsh marks its own', async (name, seeding, data) => {
    const reader = dsh({ home: tempHome(fixture(name)) });
    const id = 'session-244f11ca-0f05-4279-b590-e4ad28cf6f46';
    const plan = await forkAt(reader, id, (await turns(reader, id)).turns[0]?.id ?? '');
    carryOut(plan);
    const rows = Buffer.from(plan.files[0]?.bytes ?? [])
      .toString()
      .match(/\{"type".*/g)
      ?.map((line) => JSON.parse(line));
    expect(rows?.[0]).toMatchObject({ id: plan.id, parentSession: id, ...seeding });
    const [end, marker] = rows?.slice(-2) ?? [];
    expect([end.type, marker.type, marker.seq, marker.data]).toEqual([
      'turn/end',
      'session/end-seed',
      end.seq + 1,
      data,
    ]);
    expect((await turns(reader, plan.id)).turns).toMatchObject([{ complete: true }]);
  });
});

describe('turn state and outcomes', () => {
  const open = (...rows) => store('session.jsonl', lines(header(), start(), said('Go'), ...rows.flat())).reader;
  const read = (...rows) => readAll(open(...rows), 'one', { limit: 1 });
  const start = () => row('turn/start', {});
  const end = (kind = 'completed') => row('turn/end', { reason: { kind } });
  const reply = () => answered({ type: 'text', text: 'Done' });
  const use = (name) => answered({ type: 'tool-call', id: 'c', name, arguments: '{}' });
  const gave = (text, isError = false) =>
    row('tool/result', { message: { source: { callId: 'c' }, content: [{ type: 'text', text }], isError } });
  const launch = () => [use('subagent'), gave('started subagent a1'), reply(), end()];
  const report = () =>
    row('user/message', { content: [], source: { kind: 'subagent-settled', senderSessionId: 'a1' } });
  const compaction = () => row('compaction/summary', { usage: { inputTokens: 9 } });
  const goal = (args, kind = 'success') => [
    row('command/run', { commandId: 'g', name: 'goal', args }),
    row('command/done', { commandId: 'g', kind }),
  ];

  test.each([
    ['a compaction inside a turn', [use('bash'), gave(''), compaction()], 'working'],
    ['a compaction between turns', [reply(), end(), compaction()], 'idle'],
    ['an empty last response', [use('bash'), gave(''), answered(), end()], 'idle'],
    ['a failure', [end('error')], 'idle'],
    ['a turn that dsh has started', [reply(), end(), start()], 'working'],
    ['such a turn that showed nothing', [reply(), end(), start(), end()], 'idle'],
    ['a background subagent', launch(), 'working'],
    ['its report', [...launch(), start(), report(), reply(), end()], 'idle'],
    ['a resume', [...launch(), row('session/end-seed', {})], 'idle'],
    ['an offered plan', [use('exit_plan_mode')], 'waiting'],
  ])('knows what the agent does after %s', async (_, rows, activity) => {
    expect(activityOf(await read(rows))).toBe(activity);
  });

  test.each([
    [' Ship it', 'success', 'user'],
    [' resume', 'success', 'user'],
    [' Ship it', 'error', 'notice'],
    [' pause', 'success', 'notice'],
  ])('reads /goal%s with the outcome %s as a %s entry', async (args, kind, role) => {
    expect((await read(end(), goal(args, kind), said('Next')))[1]).toMatchObject({ role, text: `/goal${args}` });
  });

  test('gives the words typed at a refused plan as a prompt, and forks on either side of them', async () => {
    const step = (type) => row(`step/${type}`, { turn: 1, step: 1 });
    const refusal = () => gave('Error: The user chose to keep planning; their feedback: Keep the euro', true);
    const reader = open(
      step('start'),
      use('exit_plan_mode'),
      refusal(),
      step('end'),
      step('start'),
      reply(),
      step('end'),
      end(),
    );
    const entries = await readAll(reader, 'one', { limit: 1 });
    expect(entries.slice(1, 3)).toMatchObject([
      { tools: [{ status: 'denied' }] },
      { role: 'user', text: 'Keep the euro' },
    ]);
    const hasReply = async ({ id }) => Buffer.from((await forkAt(reader, 'one', id)).files[0].bytes).includes('Done');
    expect([await hasReply(entries[0]), await hasReply(entries[2])]).toEqual([false, true]);
  });

  test.each([
    ['read', '<path>a</path>\n<type>file</type>\n<content>\n1: one\n</content>', false, { output: '1: one' }],
    [
      'skill',
      '<skill_content name="a">\n<skill_instructions>\nAdd\n</skill_instructions>\n</skill_content>',
      false,
      { output: 'Add' },
    ],
    ['bash', 'slow\n[timed out after 50ms]', false, { status: 'error' }],
    ['bash', 'Error: approval for tool "bash" was cancelled', true, { status: 'interrupted' }],
    ['subagent', 'Error: subagent run was cancelled', true, { status: 'interrupted' }],
  ])('reads the result of %s from %j', async (name, text, isError, expected) => {
    expect((await read(use(name), gave(text, isError)))[1].tools).toMatchObject([expected]);
  });
});

test('shows on the card a call that awaits approval, until that is decided', async () => {
  const bash = { type: 'tool-call', id: 'c', name: 'bash', arguments: '{"command":"rm a"}' };
  const rows = [header(), said('Go'), answered(bash), row('approval/asked', { id: 'a', callId: 'c' })];
  const { reader, path } = store('session.jsonl', lines(...rows));
  const card = async () => (await reader.session('one', { latest: true })).latest;
  expect(await card()).toMatchObject({ activity: 'waiting', waitingFor: 'approval', text: 'rm a' });
  appendFileSync(path, lines(row('approval/decided', { id: 'a', outcome: 'allowed-once' })));
  expect(await card()).toMatchObject({ activity: 'working', text: 'rm a' });
});
