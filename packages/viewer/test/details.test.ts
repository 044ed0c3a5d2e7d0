// What a session shows of what happened.
import { readFileSync } from 'node:fs';
import { edit, prompt, reply, tempHome, tool } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { describe, expect, test } from 'vitest';
import { claude } from '../../reader-claude/src/index.ts';
import { codex } from '../../reader-codex/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { chat, clipboardOf, eventually, hasChromium, PHONE, SIZES, textsOf, useBrowser } from './browser.ts';
import { homeOf, startSession, writeClaudeTurn } from './homes.ts';

const overflowOf = (locator) => locator.evaluate((box) => box.scrollWidth - box.clientWidth);
const numbered = (word, count) => Array.from({ length: count }, (_, n) => `${word} ${n}`).join('\n');

describe.skipIf(!hasChromium)('in Chromium', () => {
  const { visit, open } = useBrowser();

  describe.each(SIZES)('on a %s', (_, size) => {
    async function openTurn(turn, options) {
      const home = tempHome();
      writeClaudeTurn(home, turn);
      const shown = await visit(() => claude({ home, ...options }), size);
      await shown.choose();
      return shown;
    }

    test("shows each agent's edit as a wrapped diff with its words marked, and ends the turn with its files", async () => {
      const home = tempHome();
      const tail = ` // <b>${'long '.repeat(40)}</b>`;
      const readers = { claude, codex, pi };
      for (const name of Object.keys(readers)) {
        const script = [
          prompt(`By ${name}`),
          edit('a.js', `const tax = 20;${tail}`, `const tax = 25;${tail}`),
          reply('Done'),
        ];
        startSession(home, script, { createWriter: writerFor(name) });
      }
      const { page, choose } = await visit(() => Object.values(readers).map((reader) => reader({ home })), size);
      for (const name of Object.keys(readers)) {
        await choose(`By ${name}`);
        await page.getByRole('link', { name: /a\.js \+1 −1/ }).click();
        await page.getByRole('button', { name: /a\.js \+1 −1/, expanded: true }).waitFor();
        await textsOf(page.locator('.diff :is(del, ins)')).toEqual([
          `const tax = 20;${tail}\n`,
          `const tax = 25;${tail}\n`,
        ]);
        await textsOf(page.locator('.diff mark')).toEqual(['20', '25']);
        await textsOf(page.locator('ins .hljs-keyword')).toEqual(['const']);
        expect(await overflowOf(page.locator('.diff'))).toBe(0);
        await page.getByRole('link', { name: 'Conversation', exact: true }).click();
        await page.locator('.tool').waitFor({ state: 'detached' });
        await textsOf(page.locator('.slot:has-text("Done") .files li')).toEqual(['a.js+1 −1']);
        await page.getByRole('link', { name: size === PHONE ? 'All sessions' : 'Turntail' }).click();
      }
    });

    test("shows a command's exit code and duration, and its colours without their codes", async () => {
      const home = tempHome();
      const output =
        '\x1b]0;title\x07\x1b[2K\x1b[1;32mpassed\x1b[0m\x1b(B \x1b[38;5;208m<i>odd</i>\x1b[m \x1b[?25h\x1b[31mfailed\x1b[3';
      startSession(
        home,
        [prompt('Test'), tool({ command: 'make', output, failed: true }), reply('It \x1b[31mbroke\x1b[0m.')],
        {
          createWriter: writerFor('codex'),
        },
      );
      const { page, choose } = await visit(() => codex({ home }), size);
      await choose();
      await page.getByRole('button', { name: /make 100 ms Exit 1/ }).click();
      await textsOf(page.locator('.detail pre').last()).toEqual(['passed <i>odd</i> failed']);
      await textsOf(page.locator('.ansi-green.ansi-bold, .ansi-red')).toEqual(['passed', 'failed']);
      await textsOf(page.locator('.prose').last()).toEqual(['It broke.']);
    });

    test('reads a long input, diff and output to their ends, and downloads them whole', async () => {
      const [command, output] = [numbered('echo', 3000), numbered('printed', 8000)];
      const before = numbered('-- note', 60);
      const { page, press } = await openTurn(
        {
          calls: [
            { name: 'Bash', input: { command }, output },
            {
              name: 'Edit',
              input: { file_path: '/shop/a.sql', old_string: before, new_string: '++ last' },
              output: 'Edited',
            },
          ],
        },
        { bounds: { diffBytes: 200 } },
      );
      await page.locator('.tool > button').first().click();
      await press('Show the whole input');
      await press('Show more');
      await page.getByRole('button', { name: /characters left/ }).click();
      await eventually(
        async () => String(await page.locator('.detail pre').allTextContents()) === `${command},${output}`,
      ).toBe(true);
      await page.locator('.tool > button').last().click();
      await press('Show the whole diff');
      await textsOf(page.locator('.diff :is(del, ins)')).toEqual(
        `${before}\n++ last`.split('\n').map((line) => `${line}\n`),
      );
      expect(await page.locator('.omitted').count()).toBe(0);

      await press('Export');
      const [file] = await Promise.all([
        page.waitForEvent('download'),
        page.getByRole('button', { name: 'Markdown' }).click(),
      ]);
      const saved = readFileSync(await file.path(), 'utf8');
      expect(['echo 2999', 'printed 7999', '++ last'].filter((end) => !saved.includes(end))).toEqual([]);
    });

    test("highlights and copies code, and keeps a reply's line breaks, paths and tables", async () => {
      const { page, add, press } = await open(chat(1), size);
      const loaded = () =>
        page.evaluate(() => performance.getEntriesByType('resource').some(({ name }) => /highlighter/.test(name)));
      expect(await loaded()).toBe(false);
      const code = "const a = '<b>';\nreturn a;";
      const table = `|${'Heading|'.repeat(8)}\n|${'-|'.repeat(8)}\n|${'a few short words|'.repeat(8)}`;
      add(reply(`One\nTwo, in [the cart](</shop/my café.js:12>) and [a.js](a.js)\n\n~~~js\n${code}\n~~~\n\n${table}`));
      await textsOf(page.locator('.code :is(.hljs-keyword, .hljs-string)')).toEqual(['const', "'<b>'", 'return']);
      expect(await loaded()).toBe(true);
      await press('Copy code');
      await clipboardOf(page).toBe(code);
      expect(await page.locator('.prose p').last().innerText()).toBe(
        'One\nTwo, in the cart /shop/my café.js:12 and a.js',
      );
      expect((await page.locator('td').first().boundingBox()).width).toBeGreaterThan(110);
      expect(await overflowOf(page.locator('table'))).toBeGreaterThan(0);
      expect(await overflowOf(page.locator('.entries'))).toBe(0);
    });

    test('shows images from a server that gives them', async () => {
      const home = homeOf('codex/image');
      const { page, choose } = await visit(() => codex({ home, images: true }), size);
      await choose();
      await eventually(() => page.locator('.user img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
    });

    test("shows the plan in both views and after a reload, and a question's descriptions and choices", async () => {
      const options = ['Red', 'Green', 'Blue'].map((label) => ({ label, description: `All ${label}` }));
      const { page } = await openTurn({
        calls: [
          { name: 'TodoWrite', input: { todos: [{ content: 'Paint', status: 'in_progress' }] }, output: 'Noted' },
          {
            name: 'AskUserQuestion',
            input: { questions: [{ question: 'Which?', options, multiSelect: true }] },
            output: 'Answered',
            details: { answers: { 'Which?': 'Red, Blue' } },
          },
        ],
      });
      const plan = page.locator('.pinned li');
      await textsOf(page.locator('.question small')).toEqual(['All Red', 'All Green', 'All Blue']);
      await textsOf(page.locator('.question [aria-current=true]')).toEqual(['RedAll Red', 'BlueAll Blue']);
      await textsOf(plan).toEqual([' Paint']);
      await page.getByRole('link', { name: 'Conversation', exact: true }).click();
      await page.reload();
      await page.getByText('Plan · 0 of 1 done').click();
      await plan.waitFor();
    });

    test('does not take an open call of a long-dead session for running, and gives its date a year', async () => {
      const { page } = await openTurn({
        at: new Date('2021-06-15T12:00Z'),
        calls: [{ name: 'Bash', input: { command: 'make' } }],
      });
      await textsOf(page.locator('.outcome, header .state')).toEqual([' Left unfinished', 'No result']);
      expect(await page.locator('.lucide-loader-circle').count()).toBe(0);
      await textsOf(page.locator('.slot time')).toEqual([expect.stringContaining('2021')]);
    });

    test('lists edited and read files apart, names errors, and opens the call behind each', async () => {
      const change = (file_path, more) => ({
        name: 'Edit',
        input: { file_path, old_string: 'a', new_string: 'b' },
        output: 'Edited',
        ...more,
      });
      const { page } = await openTurn({
        calls: [
          { name: 'Read', input: { file_path: '/shop/read.js' }, output: 'Its text' },
          { name: 'Read', input: { file_path: '/etc/hosts' }, output: 'Hosts' },
          change('/shop/cart.js'),
          change('/etc/shop.conf'),
          change('/shop/locked.js', { output: 'Not found', isError: true }),
          { name: 'Bash', input: { command: 'make cart' }, output: 'No rule', isError: true },
        ],
      });
      const linksOf = (name) => page.getByRole('list', { name }).getByRole('link');
      await page.getByRole('button', { name: 'Activity' }).click();
      await textsOf(linksOf('Files edited')).toEqual(['cart.js ×1', '/etc/shop.conf ×1']);
      await textsOf(linksOf('Files read')).toEqual(['read.js ×1', '/etc/hosts ×1']);
      await textsOf(linksOf('Errors')).toEqual(['make cart', 'Edit locked.js']);
      const links = {
        c3: linksOf('Files edited').last(),
        c5: linksOf('Errors').first(),
        c0: page.locator('.lane a').first(),
      };
      for (const [call, link] of Object.entries(links)) {
        await link.click();
        await page.locator(`[data-call=${call}] .detail`).waitFor();
        await page.goBack();
      }
    });
  });
});
