// `npm start`: the command line, or with no arguments the viewer on made-up sessions.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const STEP_MS = 6000;

/** @param {string[]} args */
async function turntail(args) {
  // npm runs scripts in the project's folder, and tells where it was called from.
  const options = { stdio: /** @type {const} */ ('inherit'), cwd: process.env.INIT_CWD };
  const child = spawn(process.execPath, [join(root, 'packages/turntail/dist/bin.js'), ...args], options);
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill());
  const [status] = await once(child, 'exit');
  process.exitCode = status ?? (child.killed ? 0 : 1);
}

async function tour() {
  const home = mkdtempSync(join(tmpdir(), 'turntail-tour-'));
  process.on('exit', () => rmSync(home, { recursive: true, force: true }));
  // The writers are TypeScript, and have no build of their own.
  const { build } = await import('esbuild');
  const outfile = join(home, 'tour.mjs');
  const entryPoints = [join(root, 'packages/writers/src/tour/index.ts')];
  await build({
    entryPoints,
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    conditions: ['@turntail/source'],
  });
  const { writeTour } = await import(pathToFileURL(outfile).href);
  setInterval(writeTour(home), STEP_MS).unref();
  console.log('These sessions are made up, and one of them is being written. For your own: npm start -- serve');
  await turntail(['serve', '--home', home, '--port', '0']);
}

await (process.argv.length > 2 ? turntail(process.argv.slice(2)) : tour());
