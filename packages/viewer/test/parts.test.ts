import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesIn, prompt, reply, tempHome } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { fakePi, text } from '../../pi-live/test/fake-pi.ts';
import { claude } from '../../reader-claude/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { chat, hasChromium, PHONE, useBrowser } from './browser.ts';

function homeOf(...fixtures) {
  const home = tempHome();
  for (const name of fixtures)
    cpSync(new URL(`../../../fixtures/${name}/home`, import.meta.url), home, { recursive: true });
  return home;
}

function writePiSession(home, { id, cwd, version = 3, words }) {
  const folder = join(home, '.pi/agent/sessions', `--${cwd.slice(1).replaceAll('/', '-')}--`);
  const timestamp = '2026-01-01T00:00:00.000Z';
  const records = [
    { type: 'session', version, id, cwd, timestamp },
    { type: 'message', id: 'r1', parentId: null, timestamp, message: { role: 'user', content: words } },
  ];
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, `2026-01-01T00-00-00-000Z_${id}.jsonl`),
    records.map((record) => `${JSON.stringify(record)}\n`).join(''),
  );
}

const textsOf = (locator) => expect.poll(() => locator.allTextContents(), { timeout: 30_000 });
const gapToEnd = (page) =>
  expect.poll(
    () => page.locator('.entries').evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight),
    { timeout: 30_000 },
  );

describe.skipIf(!hasChromium)('in Chromium', () => {
  const { visit, open } = useBrowser();

  async function openClaude(fixture, viewport) {
    const home = homeOf(`claude/${fixture}`);
    const shown = await visit(() => claude({ home }), viewport);
    await shown.choose();
    return shown;
  }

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
    await textsOf(page.locator('.question [aria-current=true]')).toEqual(['Adyen']);
  });

  test('pins the latest plan', async () => {
    const { page } = await openClaude('plan', PHONE);
    await page.getByText(/Plan · \d of \d done/).click();
    await page.locator('details li', { hasText: 'Add coupon codes' }).waitFor();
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

  test('names a failed call in the activity panel', async () => {
    const { page } = await openClaude('basic', PHONE);
    await page.getByRole('button', { name: 'Activity' }).click();
    await textsOf(page.locator('.activity .bad')).toEqual(['cat missing.txt']);
    expect(await page.locator('.lane [data-mark=error]').getAttribute('title')).toBe('cat missing.txt');
  });

  test('filters turns, and copies the whole of a prompt', async () => {
    const long = `Long\n${'word '.repeat(60_000)}end`;
    const { page } = await open([...chat(3), prompt(long), reply('Read')], PHONE);
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.getByRole('button', { name: 'Turns' }).click();
    await page.getByLabel('Filter turns').fill('QUESTION 1');
    await textsOf(page.locator('aside .excerpt')).toEqual(['Question 1.']);
    await page.getByLabel('Filter turns').fill('absent');
    await page.getByText('No turn matches.').waitFor();
    await page.getByLabel('Filter turns').fill('long');
    await page.getByLabel('Copy prompt').click();
    await page.locator('aside .lucide-check').waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    expect([copied.length, copied === long]).toEqual([long.length, true]);
  });

  test('filters sessions, and marks one that cannot be read', async () => {
    const home = homeOf('pi/basic');
    writePiSession(home, { id: 'future', cwd: '/blog', version: 99, words: 'Hi' });
    const { page } = await visit(() => pi({ home }), PHONE);
    const rows = page.locator('.sidebar li');
    await textsOf(rows).toHaveLength(2);
    await page.getByLabel('Filter sessions').fill('absent');
    await textsOf(rows).toEqual(['No session matches.']);
    await page.getByLabel('Filter sessions').fill('FUTURE');
    await textsOf(rows).toEqual([expect.stringContaining('Unreadable')]);
    await rows.click();
    await page.locator('main [role=alert]', { hasText: 'cannot read' }).waitFor();
  });

  test('says that a damaged record was skipped', async () => {
    const home = tempHome();
    writePiSession(home, { id: 'torn', cwd: '/shop', words: 'Hi' });
    appendFileSync(filesIn(home)[0], '{"type":"mess\n');
    const { page, choose } = await visit(() => pi({ home }), PHONE);
    await choose();
    await textsOf(page.getByRole('note')).toEqual(['Skipped while reading: damaged record ×1']);
  });

  test('searches a session, its directory or everything', async () => {
    const home = tempHome();
    for (const [id, cwd] of Object.entries({ here: '/shop', beside: '/shop', away: '/blog' }))
      writePiSession(home, { id, cwd, words: `Needle ${id}` });
    const { page, choose } = await visit(() => pi({ home }));
    await choose('Needle here');
    await page.keyboard.press('Control+f');
    await page.getByLabel('Search for').fill('needle');
    for (const [index, name] of ['Session', 'Directory', 'Everything'].entries()) {
      await page.getByRole('button', { name, exact: true }).click();
      await textsOf(page.locator('aside [role=status]')).toEqual([
        `Hits: ${index + 1} · sessions searched: ${index + 1}`,
      ]);
    }
    await page.locator('aside li a', { hasText: 'away' }).click();
    await textsOf(page.locator('article[aria-current=true]')).toEqual(['Needle away']);
  });

  test('searches calls only with the technical switch', async () => {
    const { page } = await openClaude('subagent', PHONE);
    await page.getByRole('button', { name: 'Search', exact: true }).click();
    await page.getByLabel('Search for').fill('count the exports');
    await page.getByText(/^Hits: 0/).waitFor();
    await page.getByLabel('Include tool calls').check();
    await textsOf(page.locator('aside li')).toEqual([expect.stringContaining('in a tool call')]);
  });

  test('stops a search before its first answer, and takes it up again', async () => {
    const { page } = await open(chat(2));
    let isHeld = true;
    await page.route(/\/search\?/, (route) => isHeld || route.continue());
    await page.keyboard.press('Control+f');
    await Promise.all([page.waitForRequest(/\/search\?/), page.getByLabel('Search for').fill('answer')]);
    await page.getByText('Searching…').waitFor();
    await Promise.all([
      page.waitForEvent('requestfailed', (request) => request.url().includes('/search?')),
      page.getByRole('button', { name: 'Stop' }).click(),
    ]);
    isHeld = false;
    await page.getByRole('button', { name: 'Find more' }).click();
    await textsOf(page.locator('aside [role=status]')).toEqual(['Hits: 2 · sessions searched: 1']);
  });
});
