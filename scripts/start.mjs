// `npm start`: the command line, or with no arguments a tour of it on the bundled fixtures.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const CASES = ['claude/basic', 'claude/question', 'claude/subagent', 'pi/basic', 'pi/branch'];

/** @param {string[]} args */
function turntail(args) {
  // npm runs scripts in the project's folder, and tells where it was called from.
  const options = { stdio: /** @type {const} */ ('inherit'), cwd: process.env.INIT_CWD };
  const { status } = spawnSync(process.execPath, [join(root, 'packages/turntail/dist/bin.js'), ...args], options);
  if (status !== 0) process.exitCode = status ?? 1;
}

function tour() {
  const home = mkdtempSync(join(tmpdir(), 'turntail-tour-'));
  try {
    for (const name of CASES) cpSync(join(root, 'fixtures', name, 'home'), home, { recursive: true });
    for (const args of [['list'], ['show', 'ef321f19', '--full']]) {
      console.log(`\n$ turntail ${args.join(' ')}`);
      turntail([...args, '--home', home]);
    }
    console.log('\nThose are bundled recordings. For your own sessions: npm start -- list');
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

if (process.argv.length > 2) turntail(process.argv.slice(2));
else tour();
