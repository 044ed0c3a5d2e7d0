import { appendFileSync, rmSync } from 'node:fs';
import { filesIn, prompt, reply, tempHome, tool } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { fakePi, text } from '../../pi-live/test/fake-pi.ts';
import { claude } from '../../reader-claude/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { gapToEnd, hasChromium, PHONE, textsOf, useBrowser } from './browser.ts';
import { homeOf, writeClaudeTurn, writePiSession } from './homes.ts';

describe.skipIf(!hasChromium)('in Chromium', () => {
  const { visit, open, openClaude } = useBrowser();

  test('shows streamed text as it comes, and then the stored reply in its place', async () => {
    const fake = fakePi();
    await fake.load();
    fake.prompt('Hi');
    const { page, choose } = await visit(() => fake.reader);
    await choose();
    await page.getByText('Live from the agent').waitFor();
    const streamed = page.locator('[aria-busy=true]');
    fake.begin();
    fake.stream(text('Hel'));
    await textsOf(streamed).toEqual(['Hel']);
    fake.stream(text('Hello **you**'));
    await textsOf(streamed).toEqual(['Hello you']);
    fake.stream(text(`${'Line\n\n'.repeat(60)}Last`));
    await streamed.getByText('Last').waitFor();
    await gapToEnd(page).toBeLessThan(2);
    fake.finish([text('Hello **you**')]);
    await streamed.waitFor({ state: 'detached' });
    await textsOf(page.locator('article')).toEqual(['Hi', 'Hello you']);
  });

  test('shows questions with their answers', async () => {
    const { page } = await openClaude('question', PHONE);
    await textsOf(page.locator('.question .meta')).toEqual(['Answered: Adyen', 'Not answered']);
    await textsOf(page.locator('.question [aria-current=true]')).toEqual(['AdyenUse Adyen']);
  });

  test('stays at the end when the plan takes room from the entries', async () => {
    const { page } = await openClaude('plan', { ...PHONE, height: 480 });
    await gapToEnd(page).toBeLessThan(2);
    await page.getByText(/Plan · /).click();
    await gapToEnd(page).toBeLessThan(2);
  });

  test('leads to a subagent and back', async () => {
    const { page, entry } = await openClaude('subagent', PHONE);
    await page.getByRole('link', { name: /subagent’s session/ }).click();
    await entry('count the exports of cart.js').waitFor();
    await page.getByRole('link', { name: 'Parent session' }).click();
    await entry('Delegating.').waitFor();
  });

  test('leaves calls out of the Conversation view', async () => {
    const { page } = await openClaude('subagent');
    await page.getByRole('link', { name: 'Conversation', exact: true }).click();
    await textsOf(page.locator('article')).toEqual(['Have a subagent survey the cart.', 'It found two exports.']);
  });

  test('says what an entry and a call leave out', async () => {
    const { page } = await openClaude('image', PHONE);
    await page.getByRole('button', { name: /Read.*logo/ }).click();
    await textsOf(page.locator('.omitted')).toEqual(['Not shown: an image', 'Not shown: an image']);
  });

  test('says what a question leaves out, and does not give a name twice as a title', async () => {
    const home = tempHome();
    const questions = ['short', 'long '.repeat(8000)].map((description) => ({
      question: 'Which?',
      options: [{ label: 'This', description }],
    }));
    writeClaudeTurn(home, {
      calls: [
        { name: 'AskUserQuestion', input: { questions } },
        { name: 'Ping', input: {} },
        { name: 'Bash', input: { command: 'make' } },
      ],
    });
    const { page, choose } = await visit(() => claude({ home }));
    await choose();
    await textsOf(page.locator('.question + * .omitted')).toEqual(['Not shown: part of the input']);
    await textsOf(page.locator('.tool')).toEqual(['PingRunning', 'BashmakeRunning']);
  });

  test('reads the rest of a clipped output and reply, without moving the place', async () => {
    const output = Array.from({ length: 10_000 }, (_, n) => `línea ${n}`).join('\n');
    const words = `${'word '.repeat(16_000)}end`;
    const { page } = await open([prompt('Go'), tool({ command: 'cat', output }), reply(words)]);
    const more = page.getByRole('button', { name: 'Show more' });
    await gapToEnd(page).toBeLessThan(2);
    await more.click();
    await textsOf(page.locator('.prose')).toEqual([words]);
    await page.getByRole('button', { name: 'Latest' }).waitFor();
    expect(await more.count()).toBe(0);

    await page.keyboard.press('Home');
    await page.getByRole('button', { name: /bash cat/ }).click();
    await page.route(/\/text\?/, (route) => route.abort(), { times: 1 });
    await more.click();
    await page.getByText('The rest could not be read.').waitFor();
    await more.click();
    await page.getByRole('button', { name: /characters left/ }).click();
    await textsOf(page.locator('.detail pre')).toEqual(['cat', output]);
    await textsOf(page.locator('.omitted, .warning')).toEqual([]);
  });

  test('still says that an output is cut where the agent itself cut it', async () => {
    const home = homeOf('claude/big-output');
    // Claude Code keeps the whole of a long output in a file, which it later clears away.
    rmSync(filesIn(home).find((path) => path.endsWith('.txt')));
    const { page, choose } = await visit(() => claude({ home }));
    await choose();
    await page.locator('.tool > button').first().click();
    await page.getByRole('button', { name: 'Show more' }).click();
    await textsOf(page.locator('.omissions > *')).toEqual([
      'Not shown: the rest of the output',
      'The transcript holds no more.',
    ]);
  });

  test('lists a new session as it starts, and gives each an address', async () => {
    const home = tempHome();
    const { page, choose, entry } = await visit(() => pi({ home }));
    await page.getByText('No sessions yet.').waitFor();
    writePiSession(home, { id: 'new', cwd: '/shop', words: 'Fix the cart' });
    await textsOf(page.locator('.board li')).toEqual([expect.stringMatching(/^Fix the cart.*Pishop(now|\d+[mhdy])$/)]);
    await choose();
    expect(new URL(page.url()).search).toBe('?provider=pi&id=new');
    await page.reload();
    await entry('Fix the cart').waitFor();
    await page.getByText('Following the transcript').waitFor();
  });

  test('filters sessions, and marks one that cannot be read', async () => {
    const home = homeOf('pi/basic');
    writePiSession(home, { id: 'future', cwd: '/blog', version: 99, words: 'Hi' });
    const { page } = await visit(() => pi({ home }), PHONE);
    const rows = page.locator('.board li');
    await textsOf(rows).toHaveLength(2);
    await page.getByLabel('Filter sessions').fill('absent');
    await page.getByText('No session matches.').waitFor();
    await page.getByLabel('Filter sessions').fill('');
    await rows.filter({ hasText: 'Unreadable' }).click();
    await page.locator('main [role=alert]', { hasText: 'cannot read' }).waitFor();
  });

  test('calls a provider what its reader calls it, whatever the name holds', async () => {
    const reader = pi({ home: homeOf('pi/basic') });
    const name = 'Pi "&" </head> $&';
    const { page } = await visit(() => ({ ...reader, source: { ...reader.source, name } }));
    await textsOf(page.locator('.board .tag')).toEqual([name]);
  });

  test('says that a damaged record was skipped', async () => {
    const home = tempHome();
    writePiSession(home, { id: 'torn', cwd: '/shop', words: 'Hi' });
    appendFileSync(filesIn(home)[0], '{"type":"mess\n');
    const { page, choose } = await visit(() => pi({ home }), PHONE);
    await choose();
    await textsOf(page.getByRole('note')).toEqual(['Skipped while reading: damaged record ×1']);
  });
});
