// Whatever happens, the page stays where its reader was.
import { rmSync } from 'node:fs';
import { filesIn, prompt, reply, tempHome, tool, undo } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { claude } from '../../reader-claude/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { chat, eventually, frames, gapToEnd, hasChromium, PHONE, SIZES, textsOf, useBrowser } from './browser.ts';
import { homeOf, startSession } from './homes.ts';

/** How far below the top of the list something is. */
const topOf = (locator) =>
  locator.evaluate(
    (element) => element.getBoundingClientRect().top - element.closest('.entries').getBoundingClientRect().top,
  );
const isAt = (locator, top) => eventually(async () => Math.abs((await topOf(locator)) - top)).toBeLessThan(3);

/** Scrolls as a person does, a screen at a time, until something is at the top of the list. */
async function scrollTo(page, locator, direction = -1) {
  await page.locator('.entries').dispatchEvent('wheel');
  await eventually(async () => {
    const distance = (await locator.count()) ? await topOf(locator) : direction * 900;
    await page.locator('.entries').evaluate((list, by) => list.scrollBy(0, by), distance);
    await frames(page, 3);
    return Math.abs(distance);
  }).toBeLessThan(1);
}

/** The marked words, and whether the first is in sight: inside the list, and not hidden in a scrolled output. */
const markedIn = (page) =>
  eventually(() =>
    page.evaluate(() => {
      const ranges = [...(CSS.highlights.get('found') ?? [])];
      const box = ranges[0]?.getBoundingClientRect();
      const isSeen =
        box && document.elementFromPoint(box.x + 2, box.y + box.height / 2)?.contains(ranges[0].startContainer);
      return { words: ranges.map(String), isSeen };
    }),
  );

describe.skipIf(!hasChromium)('in Chromium', () => {
  const { visit, open } = useBrowser();

  describe.each(SIZES)('on a %s', (_, size) => {
    async function openTurn(page, name) {
      await page.getByRole('button', { name: 'Turns' }).click();
      await page.getByLabel('Filter turns').fill(name);
      await page.getByRole('link', { name }).click();
      await page.locator('article[aria-current=true]', { hasText: name }).waitFor();
    }

    test('keeps the place through another view, a reload, the board and a turn of the screen', async () => {
      const script = Array.from({ length: 40 }, (_, n) => [
        prompt(`Question ${n}.`),
        tool({ command: `make ${n}`, output: 'Built' }),
        reply(`Answer ${n}. ${'word '.repeat(40)}`),
      ]);
      const { page, entry, choose } = await open(script.flat(), size);
      const place = entry('Answer 11.');
      await scrollTo(page, place);
      for (const name of ['Conversation', 'Full history']) {
        await page.getByRole('link', { name, exact: true }).click();
        await page
          .locator('.tool')
          .first()
          .waitFor({ state: name === 'Conversation' ? 'detached' : 'attached' });
        await isAt(place, 0);
      }
      await page.reload();
      await isAt(place, 0);
      await page.getByRole('link', { name: size === PHONE ? 'All sessions' : 'Turntail' }).click();
      await choose();
      await isAt(place, 0);
      for (const turned of [{ width: size.height, height: size.width }, size]) {
        await page.setViewportSize(turned);
        await frames(page);
        await isAt(place, 0);
      }
    });

    test('returns from a subagent to the call that launched it', async () => {
      const home = homeOf('claude/subagent');
      const { page, choose, entry } = await visit(() => claude({ home }), { ...size, height: 300 });
      await choose('Have a subagent');
      await page.locator('.tool > button').click();
      await scrollTo(page, entry('Delegating.'));
      for (const goBack of [() => page.goBack(), () => page.getByRole('link', { name: 'Parent session' }).click()]) {
        await page.getByRole('link', { name: /subagent’s session/ }).dispatchEvent('click');
        await page.getByRole('link', { name: 'Parent session' }).waitFor();
        await goBack();
        await isAt(entry('Delegating.'), 0);
        await page.locator('.detail').waitFor();
      }
    });

    test('goes on following after a turn of the screen, and after a row near the end is opened', async () => {
      const { page, add, entry } = await open(
        [...chat(30), tool({ command: 'cat', output: 'line\n'.repeat(200) }), reply('Read')],
        size,
      );
      await gapToEnd(page).toBeLessThan(2);
      await page.setViewportSize({ width: size.height, height: size.width });
      add(reply('Turned'));
      await entry('Turned').waitFor();
      await page.setViewportSize(size);
      await frames(page);
      await gapToEnd(page).toBeLessThan(2);

      const row = page.getByRole('button', { name: /bash cat/ });
      const top = await topOf(row);
      await row.click();
      await frames(page);
      await isAt(row, top);
      // The row is still being read, so a narrower list must not jump to its end.
      await page.setViewportSize({ ...size, width: size.width - 10 });
      await frames(page);
      await isAt(row, top);
      add(reply('Finally'));
      await entry('Finally').waitFor();
      await gapToEnd(page).toBeLessThan(2);
    });

    test('keeps an open row and its inner scroll while it is unmounted, and through a reload', async () => {
      const { page, press } = await open(
        [...chat(35), tool({ command: 'cat', output: `${'wide '.repeat(40)}\n`.repeat(60) })],
        size,
      );
      const output = page.locator('pre', { hasText: 'wide' });
      const scroll = () => eventually(() => output.evaluate((pre) => [pre.scrollLeft, pre.scrollTop]));
      await page.getByRole('button', { name: /bash cat/ }).click();
      await output.evaluate(
        (pre) => new Promise((resolve) => Object.assign(pre, { onscroll: resolve }).scrollTo(150, 400)),
      );
      await page.locator('.entries').press('Home');
      await output.waitFor({ state: 'detached' });
      await press('Latest');
      await scroll().toEqual([150, 400]);
      await page.reload();
      await scroll().toEqual([150, 400]);
    });

    test('finds any turn by its words, reads on from it when cursors have expired, and says when it is undone', async () => {
      const { page, add, entry } = await open(chat(260), size);
      await openTurn(page, 'Question 60.');
      let refused = 0;
      await page.route(/\/page\?.*cursor=/, (route) => {
        refused++;
        return route.fulfill({
          status: 410,
          json: { error: { code: 'cursor_expired', message: 'This cursor has expired.' } },
        });
      });
      await scrollTo(page, entry('Question 38.'));
      await scrollTo(page, entry('Question 82.'), 1);
      expect(refused).toBeGreaterThan(1);
      expect(await page.getByRole('alert').count()).toBe(0);

      // An undo that leaves the place alone leaves the reader there.
      add(undo(100, 'Instead'));
      await page.getByRole('button', { name: 'Dismiss' }).click();
      await isAt(entry('Question 82.'), 0);
      add(undo(150, 'Again'));
      await textsOf(page.getByRole('alert')).toEqual([expect.stringContaining('The history changed')]);
      await entry('Again').waitFor();
      expect(await entry('Question 82.').count()).toBe(0);
      add(reply('Finally'));
      await entry('Finally').waitFor();
      await gapToEnd(page).toBeLessThan(2);
    });

    test('keeps the search and the panel in the address, so that Back and a reload find them', async () => {
      const home = homeOf('claude/subagent');
      const { page, press, choose } = await visit(() => claude({ home }), size);
      await choose('Have a subagent');
      await press('Turns');
      await page.goBack();
      await page.locator('.panel').waitFor({ state: 'detached' });
      await press('Search');
      await press('Everything');
      await page.getByLabel('Search for').fill('exports count');
      const hit = page.locator('.hits li a');
      await textsOf(hit).toEqual([expect.stringMatching(/count the exports.*Prompt · .*\d:\d\d/)]);
      await textsOf(page.locator('.hits .path')).toEqual(['/home/dev/shop']);
      await hit.click();
      await markedIn(page).toEqual({ words: ['count', 'exports'], isSeen: true });
      for (const step of [() => page.goBack(), () => page.reload()]) {
        await step();
        await hit.waitFor();
        expect(await page.getByLabel('Search for').inputValue()).toBe('exports count');
        await page.getByRole('button', { name: 'Everything', pressed: true }).waitFor();
      }
      // Only the subagent's title has these words.
      await page.getByLabel('Search for').fill('"look into it"');
      await textsOf(page.locator('.hits h3 mark, .hits li')).toEqual(['Look into it']);
    });

    test('opens a hit at its word, past the clipping too, and searches again on Enter', async () => {
      const filler = `${'filler '.repeat(12)}\n`.repeat(1000);
      const { page, add, press } = await open(
        [prompt('Go'), tool({ command: 'cat', output: `${filler}deep needle\n${filler}` }), ...chat(60)],
        size,
      );
      await press('Search');
      await page.getByLabel('Include tool calls').check();
      await page.getByLabel('Search for').fill('NEEDLE');
      const hits = page.locator('.hits li a');
      await textsOf(hits).toHaveLength(1);
      add(prompt(`${filler}late needle`), ...chat(5));
      await page.getByLabel('Search for').press('Enter');
      await textsOf(hits).toHaveLength(2);
      for (const name of ['deep needle', 'late needle']) {
        await hits.filter({ hasText: name }).click();
        await page.locator('article[aria-current=true]', { hasText: name }).waitFor();
        await markedIn(page).toEqual({ words: ['needle'], isSeen: true });
        await page.goBack();
      }
    });

    test('offers to try again in each panel that has failed', async () => {
      const { page, press } = await open([...chat(1), tool({ command: 'make', output: 'Built' })], size);
      const panels = { Turns: ['turns', '.panel li a'], Activity: ['trace', '.lane a'], Search: ['search', '.hits a'] };
      for (const [name, [path, shown]] of Object.entries(panels)) {
        const pattern = new RegExp(`/${path}\\?`);
        await page.route(pattern, (route) => route.abort());
        await press(name);
        if (name === 'Search') await page.getByLabel('Search for').fill('answer');
        await page.getByText('The server cannot be reached.').waitFor();
        await page.unroute(pattern);
        await press('Try again');
        await page.locator(shown).first().waitFor();
        await press('Close');
        await page.locator('.panel').waitFor({ state: 'detached' });
      }
    });

    test('keeps a good token when an old link is opened, and takes a new one at once', async () => {
      const home = tempHome();
      startSession(home, chat(1));
      const { page, server, serve } = await visit(() => pi({ home }), size);
      const row = page.locator('.row');
      await row.waitFor();
      await page.goto(server.link.replace('key', 'old'));
      await eventually(() => new URL(page.url()).hash).toBe('');
      await page.reload();
      await row.waitFor();

      server.close();
      const { link } = await serve(Number(new URL(server.link).port), 'new');
      await page.getByText('Open the link').waitFor();
      await Promise.all([page.waitForEvent('load'), page.evaluate((href) => location.assign(href), link)]);
      await row.waitFor();
      expect(await page.getByRole('alert').count()).toBe(0);
    });

    test('keeps the title of a session that is deleted, and says so', async () => {
      const { page, home } = await open(chat(1), size);
      for (const step of [() => rmSync(filesIn(home)[0]), () => page.reload()]) {
        await step();
        await textsOf(page.locator('main :is(h1, [role=alert], article)')).toEqual([
          'Question 0.',
          ' This session was deleted.',
        ]);
      }
    });
  });
});
