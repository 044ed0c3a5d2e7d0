import { fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';

const require = createRequire(new URL('../../../../stress/package.json', import.meta.url));

/** These load files of their own, so they stay where they are installed. */
const inPlace = {
  name: 'in-place',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^(better-sqlite3|@bokuweb\/zstd-wasm)$/ }, ({ path }) => ({
      path: pathToFileURL(require.resolve(path)).href,
      external: true,
    })),
};

/** Bundles a script of this folder with the packages' source, which Node 20 cannot run. Gives what starts it. */
export async function bundle(name) {
  // From here, the SQLite package finds its driver.
  const outfile = join(import.meta.dirname, '../../../../stress/node_modules/.cache', `${name}.mjs`);
  await build({
    entryPoints: [join(import.meta.dirname, `${name}.ts`)],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    conditions: ['@turntail/source'],
    plugins: [inPlace],
  });
  return (args) => {
    const child = fork(outfile, args, { execArgv: ['--max-old-space-size=256'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  };
}

/** A child's next message. It rejects if the child ends first. */
export const messageOf = (child) =>
  new Promise((resolve, reject) => {
    child.once('message', resolve).once('close', (code, signal) => reject(new Error(`It ended: ${signal ?? code}.`)));
  });
