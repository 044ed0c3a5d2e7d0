// Installs and builds whatever is out of date, with nothing but Node and npm on the machine.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @type {{ packageManager: string }} */
const { packageManager } = JSON.parse(readFileSync('package.json', 'utf8'));

/**
 * @param {string} folder
 * @returns {string[]}
 */
const sourcesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((item) => {
    if (['node_modules', 'dist', 'test'].includes(item.name) || item.name.endsWith('.md')) return [];
    return item.isDirectory() ? sourcesIn(join(folder, item.name)) : [join(folder, item.name)];
  });

/**
 * Runs a pnpm command, unless it has already succeeded on these inputs and its outputs are still there.
 * @param {string} name
 * @param {{ command: string, inputs: string[], outputs: string[] }} task
 */
function ensure(name, { command, inputs, outputs }) {
  const hash = createHash('sha1').update(process.version);
  for (const path of inputs) hash.update(path).update(readFileSync(path));
  const digest = hash.digest('hex');
  const stamp = join('node_modules', `.turntail-${name}`);
  if ([stamp, ...outputs].every((path) => existsSync(path)) && readFileSync(stamp, 'utf8') === digest) return;

  console.error(`Running pnpm ${command}`);
  // Progress goes to stderr, so that `npm start -- list --json` can be piped.
  const { status } = spawnSync(`npx --yes ${packageManager} ${command}`, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) {
    console.error(`Set-up failed: pnpm ${command} did not succeed. Its output is above.`);
    process.exit(status ?? 1);
  }
  writeFileSync(stamp, digest);
}

ensure('install', {
  command: 'install --frozen-lockfile --config.confirmModulesPurge=false',
  inputs: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  outputs: [],
});
// Declarations take most of a build's time, and only running the code needs none.
const hasTypes = !process.argv.includes('--no-dts');
ensure('build', {
  command: `--recursive run build${hasTypes ? '' : ' --no-dts'}`,
  inputs: ['pnpm-lock.yaml', 'tsup.config.ts', ...['packages', 'benchmarks', 'stress'].flatMap(sourcesIn)],
  outputs: [`packages/turntail/dist/index.${hasTypes ? 'd.ts' : 'js'}`, 'benchmarks/dist', 'stress/dist'],
});
