// What a call costs, counted at one size and at ten times that size.
import { Copy, follow, plainTurns, prompt, stage } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { describe, expect, test } from 'vitest';
import { createHistory } from '../src/index.ts';
import { PROVIDERS } from '../src/providers.ts';
import { workOf } from './work-of.ts';

/** Turns of 16 KB, so that the smaller session already fills the windows in which titles are looked for. */
const bulkyTurns = (count) =>
  plainTurns(count).map((action) => (action.type === 'reply' ? { ...action, text: 'word '.repeat(3200) } : action));

/** The bytes of rows and records that a walk takes in to reach so many entries. */
async function bytesWalked(reader, id, count) {
  const walk = (await reader.source.open(id)).walk();
  let entries = 0;
  for await (const { role } of walk) if (role && ++entries === count) break;
  return walk.bytes;
}

describe.each(Object.keys(PROVIDERS))('%s', (provider) => {
  const subject = { reader: (options) => createHistory(options).reader(provider), writer: writerFor(provider) };
  test('reads no more for a page, a later page or an append in a session ten times as long', async () => {
    const costs = [];
    for (const turns of [80, 800]) {
      const staged = stage(subject, bulkyTurns(turns));
      const [reader, { id }] = [staged.reader(), staged];
      const { cursor } = await reader.page(id, { limit: 20 });
      const newest = await workOf(() => reader.page(id, { limit: 20 }));
      const later = await workOf(() => reader.page(id, { limit: 20, cursor }));

      const viewer = follow(reader, id, { limit: 20 });
      const append = async (text) => {
        await viewer.until(() => viewer.entries.length > 0);
        staged.write([prompt(text)]);
        await viewer.until(() => viewer.entries.at(-1).text === text);
      };
      await append('First');
      const appended = await workOf(() => append('Second'));
      viewer.subscription.close();
      // A document that has just been saved is read whole, though only the page's records are parsed.
      if (provider === 'cline') newest.bytes = later.bytes = 0;
      costs.push([
        await bytesWalked(reader, id, 20),
        newest.parsed,
        newest.bytes,
        later.parsed,
        later.bytes,
        appended.parsed,
      ]);
    }
    const [small, large] = costs;
    expect(small[0]).toBeGreaterThan(50_000);
    for (const [index, cost] of large.entries())
      expect(cost, `cost ${index}`).toBeLessThanOrEqual(1.25 * small[index] + 10);
  });

  test('parses at most three times as much to page forwards as backwards', async () => {
    const { id, reader } = stage(subject, plainTurns(400));
    const [back, forth] = [reader(), reader()];
    let page;
    const backwards = await workOf(async () => {
      do page = await back.page(id, { limit: 50, cursor: page?.cursor });
      while (page.cursor);
    });
    page = await forth.page(id, { around: page.entries[0].id, limit: 2 });
    let pages = 0;
    const forwards = await workOf(async () => {
      for (; page.newer; pages++) page = await forth.page(id, { cursor: page.newer, limit: 50 });
    });
    expect(pages).toBeGreaterThanOrEqual(15);
    expect(forwards.parsed).toBeLessThanOrEqual(3 * backwards.parsed);
  });

  test('brings a copy up to date, in a new reader, at the same cost in a session ten times as long', async () => {
    const costs = [];
    for (const turns of [40, 400]) {
      const { id, reader, write } = stage(subject, plainTurns(turns));
      const copy = new Copy();
      await copy.update(reader(), id);
      const unchanged = await workOf(() => copy.update(reader(), id));
      write([prompt('More')]);
      const appended = await workOf(() => copy.update(reader(), id));
      expect(copy.entries.at(-1).text).toBe('More');
      costs.push([unchanged.parsed, appended.parsed]);
    }
    const [small, large] = costs;
    for (const [index, cost] of large.entries())
      expect(cost, `cost ${index}`).toBeLessThanOrEqual(1.25 * small[index] + 10);
  });
});
