import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const MIB = 2 ** 20;
const DESCRIPTORS = '/proc/self/fdinfo';

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

/** What the process holds. Only Linux tells of descriptors and watches. */
export interface Sample {
  heapMib: number;
  buffersMib: number;
  descriptors?: number;
  watches?: number;
}

/** How far each may rise, since viewers come and go and what they hold varies. */
const SLACK: Required<Sample> = { heapMib: 4, buffersMib: 4, descriptors: 8, watches: 20 };

function watchesOf(descriptor: string): number {
  // The descriptor that listed the folder is closed by now.
  const path = `${DESCRIPTORS}/${descriptor}`;
  return existsSync(path) ? (readFileSync(path, 'utf8').match(/^inotify /gm)?.length ?? 0) : 0;
}

/** Measures after a full collection. */
export function sample(): Sample {
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const memory = { heapMib: Number((heapUsed / MIB).toFixed(1)), buffersMib: Number((arrayBuffers / MIB).toFixed(1)) };
  if (!existsSync(DESCRIPTORS)) return memory;
  const open = readdirSync(DESCRIPTORS);
  return { ...memory, descriptors: open.length, watches: open.reduce((sum, each) => sum + watchesOf(each), 0) };
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

/** What rose from the middle third of a run to its last third. The first third is for caches to fill. */
export function risesIn(samples: Sample[]): string[] {
  const third = Math.ceil(samples.length / 3);
  return (Object.keys(SLACK) as (keyof Sample)[]).flatMap((gauge) => {
    const values = samples.map((each) => each[gauge] ?? 0);
    const [before, after] = [median(values.slice(third, 2 * third)), median(values.slice(-third))];
    return after > before + SLACK[gauge] ? [`${gauge} rose from ${before} to ${after}.`] : [];
  });
}
