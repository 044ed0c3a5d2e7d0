import { readFileSync } from 'node:fs';
import { prompt, reply, tempHome, tool, undo } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { pi } from '../../reader-pi/src/index.ts';
import { chat, eventually, hasChromium, PHONE, textsOf, useBrowser } from './browser.ts';
import { writePiSession } from './homes.ts';

describe.skipIf(!hasChromium)('in Chromium', () => {
  const { visit, open, openClaude } = useBrowser();

  test('filters turns, and copies the whole of a prompt', async () => {
    const long = `Long\n${'word '.repeat(60_000)}end`;
    const { page } = await open([...chat(3), prompt(long), reply('Read')], PHONE);
    await page.getByRole('button', { name: 'Turns' }).click();
    await page.getByLabel('Filter turns').fill('QUESTION 1');
    await textsOf(page.locator('.panel .excerpt')).toEqual(['Question 1.']);
    await page.getByLabel('Filter turns').fill('absent');
    await page.getByText('No turn matches.').waitFor();
    await page.getByLabel('Filter turns').fill('long');
    await page.getByLabel('Copy prompt').click();
    await eventually(async () => (await page.evaluate(() => navigator.clipboard.readText())) === long).toBe(true);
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
      await textsOf(page.locator('.panel [role=status]')).toEqual([
        `Hits: ${index + 1} · sessions searched: ${index + 1}`,
      ]);
    }
    await page.locator('.panel li a', { hasText: 'away' }).click();
    await textsOf(page.locator('article[aria-current=true]')).toEqual(['Needle away']);
  });

  test('searches calls only with the technical switch', async () => {
    const { page } = await openClaude('subagent', PHONE);
    await page.getByRole('button', { name: 'Search', exact: true }).click();
    await page.getByLabel('Search for').fill('count the exports');
    await page.getByText(/^Hits: 0/).waitFor();
    await page.getByLabel('Include tool calls').check();
    await textsOf(page.locator('.panel li')).toEqual([expect.stringContaining('In a tool call')]);
    await page.locator('.panel li a').click();
    await page.locator('article[aria-current=true] .detail', { hasText: 'count the exports' }).waitFor();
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
    await textsOf(page.locator('.panel [role=status]')).toEqual(['Hits: 2 · sessions searched: 1']);
  });

  test('searches everything when no session is open', async () => {
    const home = tempHome();
    for (const id of ['one', 'two']) writePiSession(home, { id, cwd: `/${id}`, words: `Needle ${id}` });
    const { page } = await visit(() => pi({ home }), PHONE);
    await page.getByRole('button', { name: 'Search conversations' }).click();
    await page.getByLabel('Search for').fill('needle');
    await textsOf(page.locator('.panel button:disabled')).toEqual(['Session', 'Directory']);
    await textsOf(page.locator('.panel h3')).toEqual(expect.arrayContaining(['Needle one', 'Needle two']));
    await page.locator('.panel li a', { hasText: 'Needle two' }).click();
    await page.locator('article[aria-current=true]', { hasText: 'Needle two' }).waitFor();
  });

  test('says that a prompt was not copied', async () => {
    const { page } = await open(chat(1));
    await page.route(/\/text\?/, (route) => route.abort());
    await page.getByRole('button', { name: 'Turns' }).click();
    await page.getByLabel('Copy prompt').click();
    await textsOf(page.getByRole('alert')).toEqual([expect.stringContaining('The prompt was not copied.')]);
    expect(await page.locator('.panel .lucide-check').count()).toBe(0);
  });

  test('keeps the turns and the activity current, even in the view that has no calls', async () => {
    const { page, add } = await open(chat(101));
    const rows = page.locator('.panel li a');
    await page.getByRole('link', { name: 'Conversation', exact: true }).click();
    await page.getByRole('button', { name: 'Turns' }).click();
    await page.getByRole('button', { name: 'Show earlier turns' }).click();
    await textsOf(rows).toHaveLength(101);
    add(undo(1, 'Instead'), tool({ command: 'ls', output: 'a' }, { command: 'pwd', output: '/' }));
    await textsOf(rows.first()).toEqual([expect.stringMatching(/^Instead.* · bash ×2$/)]);
    expect(await rows.count()).toBe(101);

    await page.getByRole('button', { name: 'Activity' }).click();
    await textsOf(page.locator('dd')).toEqual(['101', '2', '0', '0']);
    add(tool({ command: 'make', output: 'Built' }));
    await textsOf(page.locator('dd')).toEqual(['101', '3', '0', '0']);
  });

  test('exports the view that is open, and says when it cannot', async () => {
    const { page, writer, server } = await open([
      prompt('Go'),
      tool({ command: 'make', output: 'Built' }),
      reply('Done'),
    ]);
    async function download(name) {
      const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name }).click()]);
      return [file.suggestedFilename(), readFileSync(await file.path(), 'utf8')];
    }
    await page.getByRole('button', { name: 'Export' }).click();
    expect(await download('Markdown')).toEqual([`pi-${writer.id}.md`, expect.stringContaining('Built')]);
    await page.getByRole('link', { name: 'Conversation', exact: true }).click();
    const [, json] = await download(/^JSON/);
    expect(JSON.parse(json).entries.map(({ text }) => text)).toEqual(['Go', 'Done']);
    server.close();
    await page.getByRole('button', { name: 'NDJSON' }).click();
    await page.getByText('The session was not exported.').waitFor();
  });
});
