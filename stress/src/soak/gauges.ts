import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { getHeapCodeStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const DESCRIPTORS = '/proc/self/fdinfo';

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

/** What the process holds. Only Linux tells of descriptors and watches. */
export interface Sample {
  /** Without compiled code, which grows for as long as V8 finds more to optimize. */
  heapMib: number;
  buffersMib: number;
  descriptors?: number;
  watches?: number;
}

/**
 * How far each may rise, since viewers come and go and what they hold varies. Each of Antigravity's sessions is a
 * database, whose three descriptors are closed while it is idle.
 */
const SLACK: Required<Sample> = { heapMib: 2, buffersMib: 2, descriptors: 48, watches: 20 };

const toMib = (bytes: number): number => Number((bytes / 2 ** 20).toFixed(1));

function watchesOf(descriptor: string): number {
  // The descriptor that listed the folder is closed by now.
  const path = `${DESCRIPTORS}/${descriptor}`;
  return existsSync(path) ? (readFileSync(path, 'utf8').match(/^inotify /gm)?.length ?? 0) : 0;
}

/** Measures after a full collection. */
export function sample(): Sample {
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const code = getHeapCodeStatistics();
  const compiled = code.code_and_metadata_size + code.bytecode_and_metadata_size;
  const memory = { heapMib: toMib(heapUsed - compiled), buffersMib: toMib(arrayBuffers) };
  if (!existsSync(DESCRIPTORS)) return memory;
  const open = readdirSync(DESCRIPTORS);
  return { ...memory, descriptors: open.length, watches: open.reduce((sum, each) => sum + watchesOf(each), 0) };
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

/** The median of each gauge over the first fifth of a run and over its last. */
export function trendsOf(samples: Sample[]): { gauge: string; before: number; after: number; slack: number }[] {
  const fifth = Math.ceil(samples.length / 5);
  return (Object.keys(SLACK) as (keyof Sample)[]).map((gauge) => {
    const values = samples.map((each) => each[gauge] ?? 0);
    return { gauge, before: median(values.slice(0, fifth)), after: median(values.slice(-fifth)), slack: SLACK[gauge] };
  });
}
