import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { install, isInstalled, PROJECT, play, requireNode, UsageError } from './lab.js';
import { AGENTS } from './releases.js';

/** @import { Agent } from './shared/types.ts' */

/** @typedef {{ agent: string, name: string, isRecording: boolean }} Chosen */

const USAGE = `Usage:
  pnpm agents install RELEASE [VERSION]
  pnpm test:agents [AGENT [CASE...]]
  pnpm agents renew AGENT [CASE...]
AGENT is one of: ${AGENTS.join(', ')}.`;

/**
 * The named cases, or else all whose releases are installed.
 * @param {string} agent
 * @param {string[]} names
 * @returns {Promise<Chosen[]>}
 */
async function choose(agent, names) {
  /** @type {Agent} */
  const { cases, releases = [] } = await import(`./${agent}/index.js`);
  const unknown = names.find((name) => !Object.hasOwn(cases, name));
  if (unknown) throw new UsageError(`${agent} has no case ${unknown}. It has: ${Object.keys(cases).join(', ')}.`);
  return (names.length ? names : Object.keys(cases)).flatMap((name) => {
    const missing = (cases[name]?.releases ?? releases).find((release) => !isInstalled(release));
    if (!missing) return [{ agent, name, isRecording: !cases[name]?.asserts }];
    if (names.length) throw new UsageError(`${agent}/${name} needs: pnpm agents install ${missing}`);
    console.log(`skip  ${agent}/${name}: ${missing} is not installed`);
    return [];
  });
}

/**
 * Plays the cases, reads what they stored through our readers, and with `renew` keeps that if all of it passed.
 * @param {string[]} args
 * @param {boolean} renew
 */
async function check([only, ...names], renew) {
  if (only === undefined ? renew : !AGENTS.includes(only)) throw new UsageError(USAGE);
  requireNode();
  const chosen = [];
  for (const agent of only ? [only] : AGENTS) chosen.push(...(await choose(agent, names)));
  if (chosen.length === 0) throw new UsageError(`Nothing was checked, since no agent is installed.\n${USAGE}`);

  const recordings = mkdtempSync(join(tmpdir(), 'turntail-recordings-'));
  try {
    const played = chosen.filter((each) => record(each, recordings));
    const isRead = !played.some(({ isRecording }) => isRecording) || read(recordings);
    const passed = isRead && played.length === chosen.length;
    if (renew && passed) for (const each of played) keep(each, recordings);
    else if (renew) console.error('No fixture was changed.');
    return passed;
  } finally {
    rmSync(recordings, { recursive: true });
  }
}

/**
 * @param {Chosen} chosen
 * @param {string} recordings
 */
function record({ agent, name, isRecording }, recordings) {
  const { passed, log, recorded } = play(agent, name);
  console.log(`${passed ? 'ok  ' : 'FAIL'}  ${agent}/${name}`);
  if (!passed) console.error(`${readFileSync(log, 'utf8').slice(-3000)}\nThe whole log is ${log}.`);
  if (passed && isRecording) cpSync(recorded, join(recordings, agent, name), { recursive: true });
  return passed;
}

/** @param {string} recordings */
function read(recordings) {
  const args = [join(PROJECT, 'node_modules/vitest/vitest.mjs'), 'run', '--config', 'agents/vitest.config.ts'];
  const env = { ...process.env, TURNTAIL_RECORDINGS: recordings };
  return spawnSync(process.execPath, args, { cwd: PROJECT, env, stdio: 'inherit' }).status === 0;
}

/**
 * @param {Chosen} chosen
 * @param {string} recordings
 */
function keep({ agent, name, isRecording }, recordings) {
  if (!isRecording) return;
  const fixture = join(PROJECT, 'fixtures', agent, name);
  rmSync(fixture, { recursive: true, force: true });
  cpSync(join(recordings, agent, name), fixture, { recursive: true });
  console.log(`renewed  fixtures/${agent}/${name}`);
}

/** @param {string[]} args */
function run([command, ...args]) {
  if (command === 'install') return install(...args);
  if (command === 'check' || command === 'renew') return check(args, command === 'renew');
  throw new UsageError(USAGE);
}

try {
  process.exitCode = (await run(process.argv.slice(2))) ? 0 : 1;
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
