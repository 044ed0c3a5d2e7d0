// Runs cases in a process of its own, so that one that hangs or exhausts the heap is only a finding.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Job, TargetName } from './fuzz/fuzz.ts';
import { type Case, type Target, tallyOf } from './fuzz/target.ts';
import { cursors } from './fuzz/targets/cursors.ts';
import { lines, protobuf, shell, zstd } from './fuzz/targets/parsers.ts';
import { frames, hellos } from './fuzz/targets/pi-live.ts';
import { plainText, stores } from './fuzz/targets/stores.ts';

const TARGETS: Record<TargetName, Target> = {
  stores,
  plainText,
  lines,
  zstd,
  protobuf,
  shell,
  cursors,
  frames,
  hellos,
};
const prepared = new Map<TargetName, Case>();

async function prepare(target: TargetName): Promise<Case> {
  const folder = join(process.argv[2] ?? '', target);
  mkdirSync(folder, { recursive: true });
  const run = await TARGETS[target](folder);
  prepared.set(target, run);
  return run;
}

process.on('message', async ({ seed, target, first, count }: Job) => {
  process.send?.(await tallyOf(prepared.get(target) ?? (await prepare(target)), seed, first, count));
});
process.on('disconnect', () => process.exit());
