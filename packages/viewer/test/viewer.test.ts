import { prompt, reply, tool, undo } from '@turntail/testing';
import { describe, expect, test } from 'vitest';
import { chat, eventually, gapToEnd, hasChromium, PHONE, useBrowser } from './browser.ts';

describe.skipIf(!hasChromium)('in Chromium', () => {
  const { open } = useBrowser();

  test('follows an append, and changes a call in place when its result arrives', async () => {
    const { page, add, writer, entry } = await open(chat(60));
    writer.call([{ id: 'c1', command: 'make' }]);
    add();
    await page.getByRole('button', { name: /make.*Running/ }).click();
    writer.result('c1', 'No rule', true);
    add(...chat(2), reply('Finally'));
    await entry(/Failed.*No rule/s).waitFor();
    await eventually(async () => (await entry('Finally').boundingBox()).y).toBeLessThan(800);
  });

  test('does not follow while one is away from the end', async () => {
    const { page, add, entry } = await open(chat(30));
    await page.locator('.entries').press('Home');
    await eventually(() => page.locator('.entries').evaluate((list) => list.scrollTop)).toBe(0);
    add(prompt('Meanwhile'));
    await page.getByRole('log').getByText('Meanwhile').waitFor();
    expect(await page.locator('.entries').evaluate((list) => list.scrollTop)).toBe(0);
    await page.getByRole('button', { name: 'Latest' }).click();
    await entry('Meanwhile').waitFor();
  });

  test("keeps one's place while paging back through 5,000 entries", async () => {
    const { page } = await open(chat(2500));
    const { drift, mounted, pages } = await page.evaluate(async () => {
      const list = document.querySelector('.entries');
      const frame = () => new Promise(requestAnimationFrame);
      const all = () => [...list.querySelectorAll('article')];
      const seen = { drift: 0, mounted: 0, pages: 0 };
      // The earlier page is held back until the place has been noted.
      const send = window.fetch;
      let release;
      window.fetch = async (url, init) => {
        if (url.endsWith('/older'))
          await new Promise((resolve) => {
            release = resolve;
          });
        return send(url, init);
      };
      for (;;) {
        do {
          list.scrollTop = 0;
          await frame();
          await frame();
        } while (list.scrollTop > 0 || !list.querySelector('[data-index="0"]'));
        const [first] = all();
        if (first.textContent === 'Question 0.') return seen;
        const { top } = first.getBoundingClientRect();
        while (!release) await frame();
        release = release();
        while (first.parentElement.dataset.index === '0' && first.isConnected) await frame();
        await frame();
        await frame();
        seen.drift = Math.max(seen.drift, Math.abs(first.getBoundingClientRect().top - top));
        seen.mounted = Math.max(seen.mounted, all().length);
        seen.pages++;
      }
    });
    expect(pages).toBe(62);
    expect(drift).toBeLessThan(2);
    expect(mounted).toBeLessThan(32);
  });

  test('stays at the entry being read when a reset leaves it out', async () => {
    const { page, add, entry, server, serve } = await open(chat(30));
    await page.locator('.entries').press('Home');
    await entry('Question 0.').waitFor();
    server.close();
    add(...chat(50));
    await serve(Number(new URL(server.link).port));
    await page.getByRole('link', { name: 'Back to the latest' }).waitFor();
    await entry('Question 0.').waitFor();
  });

  test('drops a turn that is undone', async () => {
    const { page, add, entry } = await open(chat(2));
    add(undo(1, 'Instead'));
    await entry('Instead').waitFor();
    expect(await page.locator('article').allTextContents()).toEqual(['Question 0.', 'Answer 0.', 'Instead']);
  });

  test('reconnects after the server restarts', async () => {
    const { page, add, entry, server, serve } = await open(chat(1));
    server.close();
    await page.getByText('Disconnected').waitFor();
    add(prompt('Meanwhile'));
    await serve(Number(new URL(server.link).port));
    await entry('Meanwhile').waitFor();
    expect(await page.locator('article').count()).toBe(3);
  });

  test('pages both ways from a turn, follows again at the end, and leads back to it', async () => {
    const { page, add, entry } = await open(chat(150));
    const scrollUntil = (text, top) =>
      eventually(async () => {
        await page.locator('.entries').evaluate((list, to) => list.scrollTo(0, to), top);
        return entry(text).count();
      }).toBe(1);
    await page.getByRole('button', { name: 'Turns' }).click();
    await page.getByRole('link', { name: 'Question 70.' }).click();
    await entry('Answer 70.').waitFor();
    await scrollUntil('Question 0.', 0);
    await scrollUntil('Answer 149.', 1e6);
    await page.locator('.entries').press('End');
    await gapToEnd(page).toBeLessThan(2);
    add(...chat(10), reply('Finally'));
    await entry('Finally').waitFor();
    expect(await entry('Finally').locator('..').getAttribute('data-index')).toBe('320');

    await page.getByRole('link', { name: 'Question 70.' }).click();
    await entry('Answer 70.').waitFor();
    await page.getByRole('link', { name: 'Back to the latest' }).click();
    await entry('Finally').waitFor();
    await gapToEnd(page).toBeLessThan(2);
  });

  test('fits a phone, one pane at a time', async () => {
    const { page } = await open([prompt('x'.repeat(300)), reply(`\`\`\`\n${'wide '.repeat(80)}\n\`\`\``)], PHONE);
    expect(await page.locator('.board').isVisible()).toBe(false);
    expect(
      await page.evaluate(() =>
        [document.documentElement, document.querySelector('.entries')].map((box) => box.scrollWidth),
      ),
    ).toEqual([390, 390]);
    await page.getByLabel('All sessions').click();
    await page.locator('.board').waitFor();
  });

  test('shows HTML in a title, prompt, reply and output as text', async () => {
    const html = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
    const { page, entry } = await open([
      prompt(html),
      tool({ command: 'cat', output: html }),
      reply(`${html}\n\n[a](javascript:ran=1) ![b](/icon.svg) &copy;`),
    ]);
    await page.getByRole('button', { name: /bash cat/ }).click();
    expect(await entry(html).count()).toBe(3);
    expect(await page.locator('header h1').textContent()).toBe(html);
    expect(await page.locator('main img, main script, article a, .row img').count()).toBe(0);
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    const policy = (await page.request.get(page.url())).headers()['content-security-policy'];
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(policy).not.toMatch(/unsafe|\*|data:|https?:/);
  });

  test('refuses requests without the token, or with a foreign Host or Origin', async () => {
    const { page, server } = await open(chat(1));
    const status = async (headers) =>
      (await page.request.get(new URL('/api/sessions', server.link).href, { headers })).status();
    const Authorization = 'Bearer key';
    expect(await status({ Authorization })).toBe(200);
    expect(await status({})).toBe(401);
    expect(await status({ Authorization, Host: 'foreign.example' })).toBe(403);
    expect(await status({ Authorization, Origin: 'http://foreign.example' })).toBe(403);
    for (const path of ['/..%2Fpackage.json', '/absent.js'])
      expect((await page.request.get(new URL(path, server.link).href)).status()).toBe(404);
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await page.getByText('Open the link').first().waitFor();
    expect(await page.locator('article').count()).toBe(0);
  });
});
