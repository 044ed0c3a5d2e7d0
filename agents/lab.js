// The lab, from outside the sandbox: a folder with Node 24, the agents' releases, and a home for each run.
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packageName, RELEASES } from './releases.js';

const LONGEST_RUN_MS = 10 * 60_000;

export const PROJECT = fileURLToPath(new URL('..', import.meta.url));
export const LAB = process.env.LAB || join(tmpdir(), 'turntail-lab');
const SEALED = process.env.TURNTAIL_SEALED || join(PROJECT, 'agents', 'sealed');

/** Something that the maintainer can put right. It is printed without a stack. */
export class UsageError extends Error {}

/** @param {string} release */
export const isInstalled = (release) => existsSync(join(LAB, 'agents', release, 'node_modules', packageName(release)));

export function requireNode() {
  if (existsSync(join(LAB, 'node24', 'bin', 'node'))) return;
  throw new UsageError(`The lab needs Node 24: micromamba create -y -p ${LAB}/node24 -c conda-forge nodejs=24`);
}

/** Installs a release from npm, and says whether that worked. */
export function install(release = '', version = RELEASES[release]?.[1]) {
  if (!Object.hasOwn(RELEASES, release)) throw new UsageError(`Name one of: ${Object.keys(RELEASES).join(', ')}.`);
  requireNode();
  const env = { ...process.env, PATH: join(LAB, 'node24', 'bin') + delimiter + process.env.PATH };
  const args = ['install', '--prefix', join(LAB, 'agents', release), `${packageName(release)}@${version}`];
  return spawnSync('npm', args, { env, stdio: 'inherit' }).status === 0;
}

/**
 * Plays one case in the sandbox, in an empty home that is kept for a look afterwards.
 * @param {string} agent
 * @param {string} name
 */
export function play(agent, name) {
  const home = join(LAB, 'runs', agent, name);
  rmSync(home, { recursive: true, force: true });
  mkdirSync(home, { recursive: true });
  const log = join(home, 'run.log');
  const output = openSync(log, 'w');
  const { status } = spawnSync(SEALED, [home, 'node', '/opt/project/agents/play.js', agent, name], {
    env: { ...process.env, LAB, PROJECT },
    stdio: ['ignore', output, output],
    timeout: LONGEST_RUN_MS,
  });
  closeSync(output);
  return { passed: status === 0, log, recorded: join(home, 'case') };
}
