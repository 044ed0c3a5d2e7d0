// The sandbox's home, and the sample project in it.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageName } from '../releases.js';

export const HOME = '/home/dev';
export const CWD = `${HOME}/shop`;
export const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

const CANARIES = ['SYSTEM', 'REASONING', 'SUMMARY', 'SUBAGENT', 'ABANDONED', 'ERROR', 'CUSTOM', 'SKILL'];

/** What scripts put wherever a reader must not look. */
export const HIDDEN = [...CANARIES.map((kind) => `CANARY_${kind}`), PNG.slice(0, 40)];

/** A step's reasoning. */
export const think = 'CANARY_REASONING weighing the options.';

/** @param {string} release */
export const packageOf = (release) => `/opt/agents/${release}/node_modules/${packageName(release)}`;
/**
 * @param {string} release
 * @param {string} name
 */
export const programOf = (release, name) => `/opt/agents/${release}/node_modules/.bin/${name}`;
/**
 * @param {string} release
 * @returns {string}
 */
export const versionOf = (release) => JSON.parse(readFileSync(`${packageOf(release)}/package.json`, 'utf8')).version;

/**
 * Writes text, bytes, or anything else as JSON.
 * @param {string} path
 * @param {unknown} content
 * @param {import('node:fs').WriteFileOptions} [options]
 */
export function put(path, content, options) {
  mkdirSync(dirname(path), { recursive: true });
  const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
  writeFileSync(path, isRaw ? content : `${JSON.stringify(content, null, 2)}\n`, options);
}

/** @param {string} folder */
export function filesUnder(folder) {
  const items = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return items.filter((item) => item.isFile()).map((item) => join(item.parentPath, item.name));
}

/**
 * Waits until a test gives something, and gives that.
 * @template T
 * @param {unknown} what
 * @param {() => T | false | 0 | undefined | Promise<T | false | undefined>} test
 * @returns {Promise<T>}
 */
export async function until(what, test) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(100)) {
    const value = await test();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${what}.`);
}

export function makeProject() {
  for (const name of ['AGENTS.md', 'CLAUDE.md']) put(`${CWD}/${name}`, 'CANARY_SYSTEM Keep prices in cents.\n');
  put(
    `${CWD}/cart.js`,
    'export const TAX = 0.19;\nexport const total = (items) => items.reduce((n, i) => n + i.price, 0);\n',
  );
  put(`${CWD}/stock.csv`, 'sku,count\nmug,12\nkettle,3\nteapot,4\n');
  put(`${CWD}/logo.png`, Buffer.from(PNG, 'base64'));
}
