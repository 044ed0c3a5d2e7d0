import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { play, prompt, reply, tempHome, writerContext } from '@turntail/testing';
import { piWriter } from '@turntail/writers/pi';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { claude } from '../../reader-claude/src/index.ts';
import { pi } from '../../reader-pi/src/index.ts';
import { startServer } from '../../turntail/src/serve/server.ts';
import { homeOf } from './homes.ts';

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

export const chat = (turns) =>
  Array.from({ length: turns }, (_, n) => [prompt(`Question ${n}.`), reply(`Answer ${n}.`)]).flat();

/** Only a failure waits this long. */
const PATIENCE_MS = 60_000;

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS });
export const textsOf = (locator) => eventually(() => locator.allTextContents());
export const gapToEnd = (page) =>
  eventually(() => page.locator('.entries').evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight));

/** Builds the viewer and starts Chromium for the current suite. */
export function useBrowser() {
  let browser;
  let context;
  let assets;
  beforeAll(async () => {
    assets = mkdtempSync(join(tmpdir(), 'turntail-viewer-'));
    execFileSync(process.execPath, [fileURLToPath(new URL('../build.mjs', import.meta.url))], {
      env: { ...process.env, VIEWER_OUT: assets },
    });
    browser = await chromium.launch({ executablePath });
    // A new window costs more than most tests. Each test has a tab, and a port and so storage of its own.
    context = await browser.newContext();
    await context.newPage();
  }, 120_000);
  afterAll(async () => {
    await browser?.close();
    rmSync(assets, { recursive: true, force: true });
  }, 60_000);

  /** Opens an empty tab, which is closed when the test ends. */
  async function newPage() {
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    onTestFinished(() => page.close());
    return page;
  }

  /** Serves a reader, and shows its session list. The test fails if the page throws, or reaches for another origin. */
  async function visit(createReader, viewport = DESKTOP) {
    const serve = async (port) => {
      const server = await startServer({ readers: [createReader()], assets, token: 'key', host: '127.0.0.1', port });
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
    await page.goto(server.link);
    const entry = (text) => page.locator('article', { hasText: text });
    const choose = async (title = '') => {
      await page.locator('.sidebar li a', { hasText: title }).click();
      await page.locator('article').first().waitFor();
    };
    return { page, serve, server, entry, choose };
  }

  /** Writes a script as a Pi session, and opens it. */
  async function open(script, viewport) {
    const writing = writerContext(tempHome());
    const writer = piWriter(writing);
    const add = (...actions) => {
      play(writer, writing, actions);
      writing.disk.flush();
    };
    add(...script);
    const shown = await visit(() => pi({ home: writing.home }), viewport);
    await shown.choose();
    return { ...shown, add, writer };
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
