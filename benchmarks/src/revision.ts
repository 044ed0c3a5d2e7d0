import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Run } from './suite.ts';

/** The working tree. */
export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** What to measure beside the working tree: a checkout that is already built, or else a revision, built now. */
export function baselineOf(name: string, folder: string): Run['baseline'] {
  const checkout = resolve(process.env.INIT_CWD ?? '.', name);
  if (existsSync(join(checkout, 'packages', 'turntail', 'dist'))) return { ref: basename(checkout), checkout };
  return { ref: name, checkout: buildRevision(name, folder) };
}

/** Builds another revision in a folder, leaving the repository as it is. */
function buildRevision(ref: string, folder: string): string {
  const archive = join(folder, 'revision.tar');
  const checkout = join(folder, 'revision');
  const run = (cwd: string, program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd, stdio: ['ignore', 2, 2] });
  mkdirSync(checkout);
  run(CHECKOUT, 'git', 'archive', '--output', archive, '--end-of-options', ref);
  run(checkout, 'tar', '-xf', archive);
  const { packageManager }: { packageManager: string } = JSON.parse(
    readFileSync(join(checkout, 'package.json'), 'utf8'),
  );
  run(checkout, 'npx', '--yes', packageManager, 'install', '--frozen-lockfile');
  run(checkout, 'npx', '--yes', packageManager, '--recursive', 'run', 'build', '--no-dts');
  return checkout;
}
