import { prompt, reply, tempHome, tool } from '@turntail/testing';
import { writeTour } from '@turntail/writers/tour/index';
import axe from 'axe-core';
import { describe, expect, test } from 'vitest';
import { fakePi, text } from '../../pi-live/test/fake-pi.ts';
import { claude } from '../../reader-claude/src/index.ts';
import { chat, DESKTOP, eventually, hasChromium, PHONE, SIZES, textsOf, useBrowser } from './browser.ts';
import { writeClaudeTurn } from './homes.ts';

const WIDE = 'wide '.repeat(60);
const COLOURS = [1, 2, 3, 4, 5, 6].map((hue) => `\x1b[3${hue}mhue\x1b[0m`).join(' ');
const TODOS = ['completed', 'in_progress', 'pending'].map((status) => ({ content: `Step ${status}`, status }));
const EVERYTHING = {
  prompt: 'Fix the cart',
  text: `### Cart\n\n[Docs](https://example.com) \`tax\`\n\n- [x] Read\n\n|A|B|\n|-|-|\n|1|${'x'.repeat(200)}|\n\n~~~js\nconst a = f('b', 1); // ${WIDE}\n~~~`,
  calls: [
    { name: 'Bash', input: { command: 'make cart' }, output: COLOURS + `${WIDE}\n`.repeat(99), isError: true },
    {
      name: 'Edit',
      input: {
        file_path: '/shop/cart.js',
        old_string: "const tax = f('a', 1); // Old",
        new_string: "const tax = f('a', 2); // New",
      },
      output: 'Edited',
    },
    { name: 'TodoWrite', input: { todos: TODOS }, output: 'Noted' },
    {
      name: 'AskUserQuestion',
      input: {
        questions: [
          {
            question: 'Which?',
            options: [
              { label: 'This', description: 'Near' },
              { label: 'That', description: 'Far' },
            ],
          },
        ],
      },
      output: 'Answered',
      details: { answers: { 'Which?': 'This' } },
    },
    { name: 'Bash', input: { command: 'sleep' } },
  ],
};

/** What axe finds against WCAG 2.2 AA and its own best practices. The dark scheme differs only in colour. */
async function audit(page) {
  const found = [];
  const runs = {
    light: { rules: { 'target-size': { enabled: true } } },
    dark: { runOnly: ['color-contrast', 'link-in-text-block'] },
  };
  for (const [colorScheme, options] of Object.entries(runs)) {
    await page.emulateMedia({ colorScheme });
    const violations = await page.evaluate(
      async (given) => (await window.axe.run({ ...given, preload: false, resultTypes: ['violations'] })).violations,
      options,
    );
    for (const { id, nodes } of violations)
      found.push(...nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html}\n${failureSummary}`));
  }
  return found;
}

const focusOf = (page) =>
  eventually(() =>
    page.evaluate(() => {
      const { ariaLabel, textContent } = document.activeElement;
      return document.activeElement === document.body ? 'nothing' : (ariaLabel ?? textContent);
    }),
  );

async function tabTo(page, locator) {
  await locator.waitFor();
  for (let presses = 0; presses < 20; presses++) {
    if (await locator.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  throw new Error(`Tab does not reach ${locator}`);
}

describe.skipIf(!hasChromium)('in Chromium', () => {
  const { visit, open } = useBrowser();

  function visitEverything(viewport) {
    const home = tempHome();
    writeClaudeTurn(home, EVERYTHING);
    return visit(() => claude({ home }), viewport);
  }

  test.each(SIZES)('passes an audit of the board and the usage page on a %s, light and dark', async (_, viewport) => {
    const home = tempHome();
    writeTour(home);
    const { page } = await visit(() => claude({ home }), { ...viewport, height: 1400 });
    await page.evaluate(axe.source);
    await page.locator('.subagents .row').waitFor();
    expect(await audit(page)).toEqual([]);
    await page.getByRole('link', { name: 'Usage' }).click();
    await page.locator('.chart').waitFor();
    expect(await audit(page)).toEqual([]);
  });

  test.each(SIZES)('passes an audit of every view and panel on a %s, light and dark', async (_, viewport) => {
    // Axe cannot judge the contrast of what is scrolled out of sight.
    const { page, choose, server } = await visitEverything({ ...viewport, height: 2000 });
    await page.evaluate(axe.source);
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    async function check(view, shown) {
      await page.locator(shown).first().waitFor();
      expect.soft(await audit(page), view).toEqual([]);
    }

    await choose();
    for (const row of await page.locator('.tool > button').all()) await row.click();
    await page.locator('summary').click();
    await page.locator('.diff .hljs-keyword').first().waitFor();
    await check('full history', '.omissions button');
    await page.getByRole('link', { name: 'Conversation', exact: true }).click();
    await check('conversation', 'article:has(.question):not(:has(.tool))');
    for (const [name, shown] of Object.entries({ Turns: '.panel li a', Activity: '.legend', Export: '.export' })) {
      await press(name);
      await check(name, shown);
      await press('Close');
      await page.locator('.panel').waitFor({ state: 'detached' });
    }
    await press('Search');
    await page.getByLabel('Search for').fill('docs');
    await check('search', '.panel mark');
    await page.locator('.panel li a').click();
    await page.keyboard.press('Escape');
    await check('a hit', 'article[aria-current=true]');
    server.close();
    await page.getByLabel(viewport === PHONE ? 'All sessions' : 'Filter sessions').click();
    await check('disconnected', '.board [role=alert]');
  });

  test('gives a screen reader the roles, names and states of a session', async () => {
    const { page, choose } = await visitEverything();
    await choose();
    await page.getByRole('button', { name: 'Copy resume command' }).waitFor();
    const tree = await page.getByRole('main').ariaSnapshot();
    const lines = tree.split('\n').filter((line) => !/^\s*- (\/url|time|text|code|row|cell|col)/.test(line));
    expect(lines.join('\n')).toMatchInlineSnapshot(`
      "- main:
        - heading "Fix the cart" [level=1]
        - button "Copy resume command": Resume
        - navigation "View":
          - link "Conversation":
          - link "Full history":
        - status "Following the transcript"
        - button "Turns"
        - button "Activity"
        - button "Search"
        - button "Export"
        - region "Entries":
          - article "Prompt":
            - paragraph: Fix the cart
          - article "Reply":
            - heading "Cart" [level=2]
            - paragraph:
              - link "Docs":
            - list:
              - listitem:
                - checkbox "Done" [checked] [disabled]
            - table:
            - button "Copy code"
            - button "Bash make cart Failed":
            - button "Edit cart.js +1 −1 Done":
            - button "TodoWrite Step in_progress Done":
            - list:
              - listitem: This Near
              - listitem: That Far
            - button "Bash sleep Running":
        - log "New entries"
        - group: Plan · 1 of 3 done Step in_progress"
    `);
    await page.getByRole('button', { name: 'Activity' }).click();
    await page.getByRole('button', { name: 'Activity', expanded: true }).waitFor();
    await page
      .getByRole('complementary', { name: 'Activity' })
      .getByRole('link', { name: 'make cart, failed' })
      .waitFor();
  });

  test.each([
    ['desktop', DESKTOP, 'complementary'],
    ['phone', PHONE, 'dialog'],
  ])('moves the focus into each panel and back on a %s', async (_, viewport, role) => {
    const { page } = await open(chat(1), viewport);
    const firsts = { Turns: 'Filter turns', Activity: 'Activity', Search: 'Search for', Export: 'Export' };
    for (const [name, first] of Object.entries(firsts)) {
      await page.getByRole('button', { name, exact: true }).press('Enter');
      await focusOf(page).toBe(first);
      expect(await page.getByRole(role, { name }).and(page.locator(':focus-within')).count()).toBe(1);
      await page.keyboard.press('Escape');
      await eventually(() => page.locator('.toolbar :focus').getAttribute('aria-label')).toBe(name);
    }
  });

  test('gives the focus back to the button of the panel that was opened last', async () => {
    const { page } = await open(chat(1));
    for (const name of ['Turns', 'Activity', 'Close']) await page.getByRole('button', { name }).press('Enter');
    await focusOf(page).toBe('Activity');
    await page.getByRole('button', { name: 'Skip to the entries' }).press('Enter');
    await focusOf(page).toBe('Entries');
  });

  test('can be used by keyboard alone where one pane replaces another, and never drops the focus', async () => {
    const { page, entry } = await open([...chat(30), tool({ command: 'make', output: 'Built' })], PHONE);
    const activate = async (role, name) => {
      await tabTo(page, page.getByRole(role, { name }));
      await page.keyboard.press('Enter');
    };
    await focusOf(page).toBe('Entries');
    await activate('button', /make/);
    await page.getByRole('button', { name: /make/, expanded: true }).waitFor();
    await page.keyboard.press('Home');
    await entry('Question 0.').waitFor();
    await focusOf(page).toMatch(/make/);
    await page.getByRole('button', { name: 'Latest' }).press('Enter');
    await focusOf(page).toBe('Entries');

    await page.keyboard.press('Control+f');
    await page.keyboard.type('answer 7.');
    await activate('link', 'Answer 7.');
    await textsOf(page.locator('article:focus')).toEqual(['Answer 7.']);
    await page.getByRole('button', { name: 'Latest' }).press('Enter');
    await focusOf(page).toBe('Entries');
    await page.getByLabel('All sessions').press('Enter');
    await textsOf(page.locator('.board a:focus b')).toEqual(['Question 0.']);
  });

  test('announces new entries politely, and neither old ones nor calls', async () => {
    const { page, add, entry } = await open(chat(45));
    const said = page.locator('[role=log][aria-live=polite] p');
    await eventually(async () => {
      await page.locator('.entries').press('Home');
      return entry('Question 0.').count();
    }).toBe(1);
    expect(await said.count()).toBe(0);
    add(prompt('Build it'));
    await textsOf(said).toEqual(['Prompt: Build it']);
    add(tool({ command: 'make', output: 'Built' }), reply('It builds.'));
    await textsOf(said).toEqual(['Reply: It builds.']);
  });

  test('announces a streamed reply once, when it is whole', async () => {
    const fake = fakePi();
    await fake.load();
    fake.prompt('Hi');
    const { page, choose, entry } = await visit(() => fake.reader);
    await choose();
    await page.getByText('Live from the agent').waitFor();
    fake.begin();
    fake.stream(text('Hel'));
    await entry('Hel').waitFor();
    expect(await page.getByRole('log').textContent()).toBe('');
    fake.finish([text('Hello')]);
    await textsOf(page.getByRole('log')).toEqual(['Reply: Hello']);
  });
});
