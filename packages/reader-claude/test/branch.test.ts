import { readAll } from '@turntail/testing';
import { describe, expect, test, vi } from 'vitest';
import { assistant, bytesOf, call, ID, link, result, store, user } from './store.ts';

const [p1, a1, p2, a2, p3, a3] = [
  user('p1', null),
  assistant('a1', 'p1'),
  user('p2', 'a1'),
  assistant('a2', 'p2'),
  user('p3', 'a2'),
  assistant('a3', 'p3'),
];
const whole = [p1, a1, p2, a2, p3, a3];
const WHOLE = ['p1', 'a1', 'p2', 'a2', 'p3', 'a3'];

describe('broken chains', () => {
  test.each([
    ['missing', whole.with(2, user('p2', 'nowhere'))],
    ['late', whole.with(2, user('p2', 'a3'))],
    ['cyclic', whole.with(0, user('p1', 'a1'))],
    ['its own', whole.with(3, assistant('a2', 'a2'))],
  ])('loses nothing when a parent is %s, and calls the branch unverified', async (_kind, records) => {
    const { reader, texts } = store(records);
    expect(await texts()).toEqual(WHOLE);
    expect(await reader.page(ID)).toMatchObject({
      branch: 'unverified',
      diagnostics: [{ code: 'missing_parent', count: 1 }],
    });
  });

  test.each([
    ['opens in mid-chain', whole.with(0, user('p1', 'nowhere'))],
    ['has a record just before its parent', [p1, a1, link('x', 'y'), link('y', 'a1'), user('p2', 'x'), a2, p3, a3]],
    [
      'has a compaction whose parent was never written',
      [
        p1,
        a1,
        link('x', null, { type: 'system', subtype: 'compact_boundary', logicalParentUuid: 'nowhere' }),
        user('p2', 'x'),
        a2,
        p3,
        a3,
      ],
    ],
  ])('calls a file verified that %s', async (_kind, records) => {
    const { entries, branch, diagnostics } = await store(records).reader.page(ID);
    const said = entries.filter(({ role }) => role !== 'notice').map(({ text }) => text);
    expect([said, branch, diagnostics]).toEqual([WHOLE, 'verified', []]);
  });

  test('joins a result that was written before its call', async () => {
    const { reader } = store([p1, result('r', 'c'), call('c', 'p1'), assistant('a', 'r')]);
    expect((await readAll(reader, ID, { limit: 1 }))[1].tools).toMatchObject([{ status: 'ok', output: 'done' }]);
  });

  test('finds a distant parent without parsing what lies between', async () => {
    const undone = Array.from({ length: 2000 }, (_, index) => user(`u${index}`, index ? `u${index - 1}` : 'a1'));
    const { reader } = store([p1, a1, ...undone, user('p2', 'a1')]);
    const parse = vi.spyOn(JSON, 'parse');
    expect((await reader.page(ID)).entries.map(({ text }) => text)).toEqual(['p1', 'a1', 'p2']);
    expect(parse.mock.calls.length).toBeLessThan(50);
    parse.mockRestore();
  });

  test('follows a leaf that is set explicitly, and no other', async () => {
    const leaf = (fields) => store([...whole, { type: 'last-prompt', sessionId: ID, ...fields }]).texts();
    expect(await leaf({ leafUuid: 'a1' })).toEqual(WHOLE);
    expect(await leaf({ leafUuid: 'unknown', explicit: true })).toEqual(WHOLE);
    expect(await leaf({ leafUuid: 'a1', explicit: true })).toEqual(['p1', 'a1']);
    expect(await leaf({ leafUuid: null, explicit: true, rewound: true })).toEqual([]);
  });

  test("leaves out the subagents' records that old releases wrote into the same file", async () => {
    const side = [user('s1', null, 'task', { isSidechain: true }), { ...assistant('s2', 's1'), isSidechain: true }];
    expect(await store([p1, a1, ...side, p2, a2, ...side]).texts()).toEqual(['p1', 'a1', 'p2', 'a2']);
  });
});

describe('records written twice', () => {
  const places = whole.flatMap((_, record) =>
    whole.slice(record).map((_later, offset) => [record, record + offset + 1]),
  );

  test.each(places)('shows record %i once when it is repeated at place %i', async (record, place) => {
    expect(await store(whole.toSpliced(place, 0, whole[record])).texts()).toEqual(WHOLE);
  });

  test.each([1, 2, 3, 4, 5, 6])('shows the last %i records once when they are appended again', async (count) => {
    expect(await store([...whole, ...whole.slice(-count)]).texts()).toEqual(WHOLE);
  });

  test('shows each once when every line is doubled', async () => {
    expect(await store(whole.flatMap((record) => [record, record])).texts()).toEqual(WHOLE);
  });

  test('shows a copy once that is chained on to its original', async () => {
    expect(await store(whole.toSpliced(4, 0, assistant('a2', 'a2'))).texts()).toEqual(WHOLE);
  });
});

describe('damage', () => {
  const line = JSON.stringify(a2);

  test('keeps the whole record that is glued on to one torn at any byte', async () => {
    for (let cut = 1; cut < line.length; cut++) {
      const { texts } = store([p1, a1, p2, line.slice(0, cut), p3, a3]);
      expect(await texts(), line.slice(0, cut)).toEqual(['p1', 'a1', 'p2', 'p3', 'a3']);
    }
  });

  test.each([
    ['a run of NULs', '\0'.repeat(5000)],
    ['bytes that are not UTF-8', Buffer.from([0xff, 0xfe, 0x80, 0x0a])],
    ['a line that is not an object', '[1]\n'],
  ])('counts %s, and loses nothing to it', async (_kind, damage) => {
    const { reader, texts } = store(whole.toSpliced(3, 0, damage));
    expect(await texts()).toEqual(WHOLE);
    expect(await reader.page(ID)).toMatchObject({
      branch: 'verified',
      diagnostics: [{ code: 'damaged_record', count: 1 }],
    });
  });

  test('does not take an object inside a torn record for a record', async () => {
    const nested = JSON.stringify(
      link('x', 'a1', { type: 'progress', data: { type: 'user', ...user('n', 'a1', 'NESTED') } }),
    );
    expect(await store([p1, a1, `${nested.slice(0, -1)}\n`]).texts()).toEqual(['p1', 'a1']);
  });

  test('keeps the link of a record whose message is malformed', async () => {
    const { reader, texts } = store(whole.with(3, link('a2', 'p2', { type: 'assistant', message: 7 })));
    expect(await texts()).toEqual(['p1', 'a1', 'p2', 'p3', 'a3']);
    expect(await reader.page(ID)).toMatchObject({
      branch: 'verified',
      diagnostics: [{ code: 'malformed_record', count: 1 }],
    });
  });

  test('reads a line of many MB, and skips one past recordBytes', async () => {
    const records = whole.with(2, user('p2', 'a1', 'é'.repeat(4_000_000)));
    expect((await store(records).reader.page(ID)).entries[2]).toMatchObject({
      text: 'é'.repeat(32_768),
      omitted: ['text'],
    });
    const page = await store(records, { bounds: { recordBytes: 1_000_000 } }).reader.page(ID);
    expect(page.entries.map(({ text }) => text)).toEqual(WHOLE.toSpliced(2, 1));
    expect(page.diagnostics).toContainEqual({ code: 'oversized_record', count: 1 });
  });

  test('counts a last line with no newline only once it is whole', async () => {
    const last = JSON.stringify(p2);
    expect(await store([p1, a1, last]).texts()).toEqual(['p1', 'a1', 'p2']);
    expect(await store([p1, a1, last.slice(0, -1)]).reader.page(ID)).toMatchObject({ total: 2, diagnostics: [] });
  });

  test('reads a file with a BOM, CRLF and blank lines as a clean one', async () => {
    const records = [...whole, { type: 'custom-title', customTitle: 'Named', sessionId: ID }];
    const [clean, edited] = [records, [`\uFEFF${bytesOf(records).toString().replaceAll('\n', '\r\n \r\n')}`]].map(
      (lines) => store(lines).reader,
    );
    expect(await edited.page(ID)).toEqual(await clean.page(ID));
    expect(await edited.session(ID)).toMatchObject({ title: 'Named', cwd: '/home/dev/shop' });
  });
});
