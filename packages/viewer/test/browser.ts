import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { prompt, reply, tempHome } from '@turntail/testing';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, inject, onTestFinished } from 'vitest';
import { claude } from '../../reader-claude/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { startServer } from '../../turntail/src/serve/server.ts';
import { homeOf, startSession } from './homes.ts';

const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
  ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)),
);
const OFF_PATH = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:/Program Files/Google/Chrome/Application/chrome.exe',
];
const executablePath = process.env.CHROMIUM ?? [...onPath, ...OFF_PATH].find((path) => existsSync(path));
export const hasChromium = Boolean(executablePath);
if (!hasChromium) {
  const advice = 'There is no Chromium on PATH. Install it, or set CHROMIUM.';
  if (process.env.CI) throw new Error(`CI must run the browser tests. ${advice}`);
  process.stderr.write(`Skipped the browser tests. ${advice}\n`);
}

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };

export const SIZES = [
  ['desktop', DESKTOP],
  ['phone', PHONE],
];

export const chat = (turns) =>
  Array.from({ length: turns }, (_, n) => [prompt(`Question ${n}.`), reply(`Answer ${n}.`)]).flat();

/** Only a failure waits this long. */
const PATIENCE_MS = 60_000;

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS });
export const textsOf = (locator) => eventually(() => locator.allTextContents());
export const gapToEnd = (page) =>
  eventually(() => page.locator('.entries').evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight));

export const clipboardOf = (page) => eventually(() => page.evaluate(() => navigator.clipboard.readText()));

/** Resolves once the page has drawn some frames, in which whatever was going to move has moved. */
export const frames = (page, count = 8) =>
  page.evaluate(async (left) => {
    while (left--) await new Promise(requestAnimationFrame);
  }, count);

/** Starts Chromium for the current suite. */
export function useBrowser() {
  let browser;
  let context;
  const assets = inject('assets');
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
    // A new window costs more than most tests. Each test has a tab, and a port and so storage of its own.
    context = await browser.newContext({ permissions: ['clipboard-read', 'clipboard-write'], reducedMotion: 'reduce' });
    await context.newPage();
  }, 120_000);
  afterAll(() => browser?.close(), 60_000);

  /** Opens an empty tab, which is closed when the test ends. */
  async function newPage() {
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    onTestFinished(() => page.close());
    return page;
  }

  /** Serves one or more readers, and shows their board. The test fails if the page throws, or reaches for another origin. */
  async function visit(createReader, viewport = DESKTOP, prepare = undefined) {
    const serve = async (port, token = 'key') => {
      const server = await startServer({ readers: [createReader()].flat(), assets, token, host: '127.0.0.1', port });
      onTestFinished(server.close);
      return server;
    };
    const server = await serve(0);
    const page = await newPage();
    await page.setViewportSize(viewport);
    const faults = [];
    page.on('pageerror', ({ message }) => faults.push(message));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    page.on(
      'request',
      (request) => new URL(request.url()).origin === new URL(server.link).origin || faults.push(request.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await prepare?.(page);
    await page.goto(server.link);
    const entry = (text) => page.locator('article', { hasText: text });
    const choose = async (title = '') => {
      await page.locator('.board .row', { hasText: title }).first().click();
      await page.locator('article').first().waitFor();
    };
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    return { page, serve, server, entry, choose, press };
  }

  /** Writes a script as a Pi session, and opens it. */
  async function open(script, viewport, options = {}) {
    const home = tempHome();
    const { add, writer } = startSession(home, script);
    const shown = await visit(() => pi({ home, ...options }), viewport);
    await shown.choose();
    return { ...shown, add, writer, home };
  }

  /** Opens the session of a Claude Code fixture. */
  async function openClaude(fixture, viewport) {
    const home = homeOf(`claude/${fixture}`);
    const shown = await visit(() => claude({ home }), viewport);
    await shown.choose();
    return shown;
  }
  return { newPage, visit, open, openClaude };
}
