// Installs and builds whatever is out of date, with nothing but Node and npm on the machine.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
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

/** Points each package that depends on better-sqlite3 at the workspace's copy of release 13. */
function linkSqlite13() {
  const release13 = realpathSync('node_modules/better-sqlite3-13');
  const grouped = ['packages', 'examples'].flatMap((group) => readdirSync(group).map((name) => join(group, name)));
  for (const folder of ['.', 'benchmarks', 'stress', ...grouped]) {
    const link = join(folder, 'node_modules/better-sqlite3');
    if (!existsSync(link) || realpathSync(link) === release13) continue;
    rmSync(link, { recursive: true });
    symlinkSync(release13, link, 'junction');
  }
}

// A lockfile holds one release of better-sqlite3, and only 12 runs before Node-API 10, which came with Node 22.14.
// Later Nodes get 13, which ships its binaries: 12 might have to be compiled, and aborts the process if that is done
// against Node 24.19 or later.
const usesSqlite13 = Number(process.versions.napi) >= 10;
ensure('install', {
  command: `install --frozen-lockfile --config.confirmModulesPurge=false${usesSqlite13 ? ' --ignore-scripts' : ''}`,
  inputs: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  outputs: [],
});
if (usesSqlite13) linkSqlite13();

// Declarations take most of a build's time, and only running the code needs none.
const hasTypes = !process.argv.includes('--no-dts');
ensure('build', {
  command: `--recursive run build${hasTypes ? '' : ' --no-dts'}`,
  inputs: ['pnpm-lock.yaml', 'tsup.config.ts', ...['packages', 'benchmarks', 'stress'].flatMap(sourcesIn)],
  outputs: [`packages/turntail/dist/index.${hasTypes ? 'd.ts' : 'js'}`, 'benchmarks/dist', 'stress/dist'],
});
