// Runs cases in a process of its own, so that one that hangs or exhausts the heap is only a finding.
import { rmSync } from 'node:fs';
import { exercise } from './fuzz/exercise.ts';
import type { Job, Outcome } from './fuzz/fuzz.ts';
import { damagedStore } from './fuzz/store.ts';
import { seeded } from './random.ts';

process.on('message', async ({ seed, number, home }: Job) => {
  const random = seeded(seed, number);
  rmSync(home, { recursive: true, force: true });
  const store = damagedStore(home, random);
  const outcome: Outcome = { fixture: store.fixture, ...(await exercise(store, random)) };
  process.send?.(outcome);
});
