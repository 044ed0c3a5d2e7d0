// What needs the person: the board, notifications, and what it all costs.
import { prompt, reply, tempHome, tool, writerContext } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { claudeLog } from '@turntail/writers/tour/claude-log';
import { writeTour } from '@turntail/writers/tour/index';
import { describe, expect, test } from 'vitest';
import { claude } from '../../reader-claude/src/index.ts';
import { codex } from '../../reader-codex/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { clipboardOf, eventually, hasChromium, SIZES, textsOf, useBrowser } from './browser.ts';
import { startSession, writeClaudeTurn, writePiSession } from './homes.ts';

const QUESTION = { name: 'AskUserQuestion', input: { questions: [{ question: 'Which?', options: [] }] } };

/** Records notifications in place of showing them, and lets a test hide the tab. */
function fakeNotifications() {
  window.shown = [];
  window.Notification = class extends EventTarget {
    static permission = 'default';
    static async requestPermission() {
      Notification.permission = window.answer;
      return window.answer;
    }
    constructor(title, { body }) {
      super();
      window.shown.push(Object.assign(this, { title, body }));
    }
    close() {}
  };
  window.setHidden = (value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  };
}

describe.skipIf(!hasChromium)('in Chromium', () => {
  const { visit } = useBrowser();

  describe.each(SIZES)('on a %s', (_, size) => {
    test("shows each session's state, last line, branch and agent, by status or by project", async () => {
      const home = tempHome();
      const step = writeTour(home);
      const { page, press } = await visit(() => [claude({ home }), codex({ home }), pi({ home })], size);
      const titlesIn = (name) => textsOf(page.getByRole('list', { name, exact: true }).locator('> li > a b'));
      const row = (hasText) => page.locator('.row', { hasText });
      await titlesIn('Needs you').toEqual(['Keep people signed in across deploys', 'Upgrade the router to version 7']);
      await titlesIn('Working').toEqual(['Retry failed webhooks with backoff', 'Speed up the nightly product import']);
      expect(await row('signed in').textContent()).toMatch(
        /Waiting for an answer Where should.*Claude Codeapidurable-sessions/,
      );
      await textsOf(row(/router|one-cent/).locator('.state')).toEqual(['Failed', 'Finished']);
      await textsOf(page.locator('li:has(> a:has-text("Retry failed")) .subagents b')).toEqual([
        'Survey webhook call sites',
      ]);
      await textsOf(page.locator('.caption h2')).toEqual(['Needs you', 'Working', 'Last 24 hours', 'Earlier']);
      await textsOf(row('rate limits of').locator('.last')).toEqual(['Finished The page now gives both limits.']);
      await eventually(() => page.title()).toBe('(1) Turntail');
      step();
      await row('Working npm run load').waitFor();
      expect(await page.locator('.groups').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);

      await press('Project');
      await page.reload();
      await titlesIn('storefront').toEqual(
        expect.arrayContaining(['Upgrade the router to version 7', 'Fix the one-cent error in coupon totals']),
      );
      await textsOf(page.locator('.caption h2').first()).toEqual(['api']);
    });

    test('folds many subagents under their parent, apart from one that works', async () => {
      const home = tempHome();
      const context = { ...writerContext(home), now: () => new Date() };
      const parent = claudeLog(context, { title: 'Survey', branch: 'main' });
      parent.prompt('Survey it all');
      for (const id of ['a1', 'a2', 'a3']) {
        const log = claudeLog(context, {
          title: id,
          branch: 'main',
          subagent: { id, kind: 'Explore', parent: parent.id },
        });
        log.prompt(`Look at ${id}`);
        if (id !== 'a2') log.reply('Seen');
      }
      context.disk.flush();
      const { page, press } = await visit(() => claude({ home }), size);
      await textsOf(page.locator('.subagents b')).toEqual(['a2']);
      await press('3 subagents');
      await textsOf(page.locator('.subagents b')).toHaveLength(3);
    });

    test('counts what waits in a hidden tab, and notifies of what waits or finishes once that is switched on', async () => {
      const home = tempHome();
      const { add } = startSession(home, [prompt('Build it'), tool({ command: 'make', output: 'Built' })]);
      const { page, press } = await visit(
        () => [claude({ home }), pi({ home })],
        size,
        (tab) => tab.addInitScript(fakeNotifications),
      );
      const shown = () =>
        eventually(() => page.evaluate(() => window.shown.map(({ title, body }) => `${title}|${body}`)));
      await page.locator('.row', { hasText: 'Working' }).waitFor();
      await page.evaluate(() => window.setHidden(true));
      writeClaudeTurn(home, { prompt: 'Choose', calls: [QUESTION] });
      await eventually(() => page.title()).toBe('(1) Turntail');
      writeClaudeTurn(home, { prompt: 'Choose', calls: [{ ...QUESTION, output: 'Answered' }] });
      await eventually(() => page.title()).toBe('Turntail');
      await page.evaluate(() => window.setHidden(false));

      await page.evaluate(() => Object.assign(window, { answer: 'denied' }) && undefined);
      await press('Notifications');
      await page.getByText('does not allow notifications').waitFor();
      await page.evaluate(() => Object.assign(window, { answer: 'granted' }) && undefined);
      await press('Notifications');
      await page.getByRole('button', { name: 'Notifications', pressed: true }).waitFor();

      await page.evaluate(() => window.setHidden(true));
      add(reply('It builds.'));
      await shown().toEqual(['Finished: Build it|It builds.']);
      writeClaudeTurn(home, { prompt: 'Choose', calls: [{ ...QUESTION, output: 'Answered' }, QUESTION] });
      await shown().toEqual(['Finished: Build it|It builds.', 'Waiting for an answer: Choose|Which?']);
      await eventually(() => page.title()).toBe('(1) Turntail');
      await page.evaluate(() => {
        window.setHidden(false);
        window.shown[1].dispatchEvent(new Event('click'));
      });
      await page.locator('.question[data-waiting=true]').waitFor();
    });

    test('filters all sessions by words in any order, and loads older ones without moving', async () => {
      const home = tempHome();
      writePiSession(home, { id: 'oldest', cwd: '/blog', words: 'Fix the feed' });
      for (let seed = 0; seed < 205; seed++) startSession(home, [prompt(`Task ${seed}`)], { seed });
      const { page } = await visit(() => pi({ home }), size);
      const [rows, more] = [page.locator('.row'), page.getByRole('button', { name: 'Show older sessions' })];
      const scrollTop = () => page.locator('.groups').evaluate((list) => list.scrollTop);
      await eventually(() => rows.count()).toBe(100);
      await page.getByLabel('Filter sessions').fill('FEED blog fix');
      await textsOf(rows.locator('b')).toEqual(['Fix the feed']);
      await page.getByLabel('Filter sessions').fill('');
      await eventually(() => rows.count()).toBe(100);
      for (const count of [200, 206]) {
        await more.scrollIntoViewIfNeeded();
        const before = await scrollTop();
        await more.dispatchEvent('click');
        await eventually(() => rows.count()).toBe(count);
        expect([before > 0, await scrollTop()]).toEqual([true, before]);
      }
      expect(await more.count()).toBe(0);
    });

    test("adds up cost and tokens by day, model and project, and gives a session's cost, context and resume command", async () => {
      const home = tempHome();
      // 100,000 tokens in at $3 a million, and 10,000 out at $15.
      writeClaudeTurn(home, { prompt: 'Pay', calls: [] });
      const now = () => new Date(Date.now() - 20 * 86_400_000);
      startSession(home, [prompt('Earlier'), reply('Done')], {
        createWriter: writerFor('codex'),
        cwd: "/my $blog's",
        now,
      });
      const { page, press, choose } = await visit(() => [claude({ home }), codex({ home })], size);
      const rowsOf = (name) => textsOf(page.getByRole('table', { name }).locator('tbody tr'));
      await page.route(/api\/usage\?/, (route) => route.abort(), { times: 1 });
      await page.getByRole('link', { name: 'Usage' }).click();
      await press('Try again');
      await rowsOf('By model').toEqual(['claude-sonnet-4-6110K$0.45', expect.stringMatching(/^gpt-5.5468/)]);
      await rowsOf('By project').toEqual(['shop110K$0.45', expect.stringMatching(/^my \$blog's468/)]);
      await textsOf(page.locator('.chart li')).toHaveLength(30);
      await press('7 days');
      await textsOf(page.locator('.figures dd')).toEqual(['$0.45', '110K', '1']);
      await textsOf(page.locator('.chart li:has(i)')).toEqual([expect.stringMatching(/: \$0.45$/)]);
      expect((await page.locator('.chart li i').boundingBox()).height).toBeCloseTo((199 * 0.45) / 0.5, 0);
      await press('Tokens');
      await textsOf(page.locator('.chart li:has(i)')).toEqual([expect.stringMatching(/: 110K$/)]);
      await page.getByText('$0.45 is estimated from list prices.').waitFor();

      await page.goBack();
      await choose('Pay');
      await textsOf(page.locator('.spending > *')).toEqual(['claude-sonnet-4-6', '100K context', '$0.45']);
      await page.goBack();
      await choose('Earlier');
      await press('Copy resume command');
      await clipboardOf(page).toMatch(/^cd '\/my \$blog'"'"'s' && codex resume [\w-]+$/);
    });
  });
});
