// Over HTTP/1.1, Chromium has six sockets to a host for all its windows together.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { prompt, reply } from '@turntail/testing';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { recipe } from '../../../test/recipes.ts';
import { toNodeListener } from '../../http/src/index.ts';
import { host } from '../../http/test/host.ts';
import { chat, eventually, hasChromium, textsOf, useBrowser } from './browser.ts';

/** The React recipe, with a pane for each session. */
async function bundlePanes(sessions) {
  const contents = `${recipe('React')}
    import { createRoot } from 'react-dom/client';
    createRoot(document.querySelector('main')).render(${JSON.stringify(sessions)}.map((name) => <Pane key={name.id} {...name} />));`;
  const { outputFiles } = await build({
    stdin: { contents, loader: 'jsx', resolveDir: import.meta.dirname },
    alias: { 'turntail/client': join(import.meta.dirname, '../../turntail/src/client.ts') },
    conditions: ['@turntail/source'],
    jsx: 'automatic',
    bundle: true,
    format: 'esm',
    write: false,
  });
  return outputFiles[0].text;
}

describe.skipIf(!hasChromium)('in Chromium', () => {
  const { open, newPage } = useBrowser();

  test('keeps eight visible windows live, and leaves sockets for other requests', async () => {
    const { page, add, server } = await open(chat(1));
    const windows = [page];
    const streams = new Set();
    while (windows.length < 8) {
      const next = await newPage();
      next.on('request', (request) => /\/connections\/.*\/events$/.test(request.url()) && streams.add(next));
      await next.goto(page.url());
      windows.push(next);
    }
    const allShow = (text) => Promise.all(windows.map((each) => each.locator('article', { hasText: text }).waitFor()));
    await allShow('Answer 0.');
    add(reply('Seen by all'));
    await allShow('Seen by all');
    for (const each of windows) {
      expect(await each.evaluate(() => document.visibilityState)).toBe('visible');
      expect(await each.evaluate(async (link) => (await fetch(link)).status, server.link)).toBe(200);
    }
    // The first window has the third stream, and gives it up when it closes.
    expect(streams.size).toBe(2);
    await windows.shift().close();
    await eventually(() => streams.size).toBe(3);
    add(reply('Still seen'));
    await allShow('Still seen');
  }, 300_000);

  test.for([
    ['a secure context, over one stream', '', 1],
    ['a page without Web Locks, by polling', 'delete Navigator.prototype.locks;', 0],
  ])('keeps 30 panes live in %s', async ([, setup, streams]) => {
    const { handler, write } = host({ basePath: '/history' });
    const sessions = Array.from({ length: 30 }, (_, n) => write([prompt(`Ask ${n}`)]));
    const script = setup + (await bundlePanes(sessions));
    const listener = toNodeListener(handler);
    const urls = [];
    const server = createServer((request, response) => {
      urls.push(request.url);
      if (request.url.startsWith('/history/')) return listener(request, response);
      if (request.url === '/main.js') return response.setHeader('Content-Type', 'text/javascript').end(script);
      response
        .setHeader('Content-Type', 'text/html')
        .end('<main></main><script type="module" src="/main.js"></script>');
    }).listen(0, '127.0.0.1');
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, 'listening');

    const page = await newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}`);
    await textsOf(page.locator('p')).toEqual(sessions.map((_, n) => `Ask ${n}`));
    for (const [n, session] of sessions.entries()) session.add(reply(`Answer ${n}`));
    await textsOf(page.locator('p')).toEqual(sessions.flatMap((_, n) => [`Ask ${n}`, `Answer ${n}`]));
    const listed = await page.evaluate(async () => (await (await fetch('/history/sessions')).json()).sessions.length);
    expect(listed).toBe(30);
    expect(urls.filter((url) => url.endsWith('/events'))).toHaveLength(streams);
  });
});
