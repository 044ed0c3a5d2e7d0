import { assemble, type Part } from '../../provider/assemble.ts';
import { isEntry, type Position, type Scan, type Settings } from '../../provider/contract.ts';
import { quietScan } from '../../provider/scan.ts';

/** A shorter way is cheaper to walk. */
const LEAST_BYTES = 256 * 1024;
/** About what can be skimmed between two turns of the event loop. */
const MOST_BYTES = 8 * 1024 * 1024;
/** How many positions short of the furthest one to try to land, in turn. */
const RUN_UPS = [1, 4, 16];
/** How many bytes short of its aim to try to land a jump, in turn. */
const RUN_UP_BYTES = [64 * 1024, 256 * 1024, 1024 * 1024];

/** A journal's parts from a position on, and how to put them together. */
export interface Course {
  parts(scan: Scan, from: Position): AsyncIterable<Part>;
  settings: Pick<Settings, 'bounds' | 'reasoning'>;
}

/** Implements `Transcript.leap` for a journal whose provider can follow its branch by links alone. */
export async function leap(course: Course, scan: Scan, from: Position, above: number): Promise<Position | undefined> {
  if (from.at - above < LEAST_BYTES) return undefined;
  const passed: Position[] = [];
  for await (const part of course.parts(quietScan(scan, 'positions'), from)) {
    if ('role' in part) continue;
    if (part.at < above || (from.at - part.at > MOST_BYTES && passed.length > 16)) break;
    passed.push(part);
  }
  for (const start of RUN_UPS.flatMap((records) => passed.at(-records) ?? [])) {
    const landing = await land(course, scan, start, above);
    if (landing) return landing;
  }
  return undefined;
}

/**
 * Implements `Transcript.leap` for a journal whose branch is its records in order, but for what an undo takes back.
 * `pastUndos` gives the first record's start in a range that has no undo after it.
 */
export async function jump(
  course: Course & { pastUndos(start: number, end: number): Promise<number> },
  scan: Scan,
  from: Position,
  above: number,
): Promise<Position | undefined> {
  if (from.at - above < LEAST_BYTES) return undefined;
  for (const aim of RUN_UP_BYTES.map((bytes) => above + bytes).filter((offset) => offset < from.at)) {
    const at = await course.pastUndos(Math.max(aim, from.at - MOST_BYTES), from.at);
    const landing = await land(course, scan, { at }, above);
    if (landing) return landing;
  }
  return undefined;
}

/** A record's start may lie inside a response. The first position after an entry does not. */
async function land({ parts, settings }: Course, scan: Scan, start: Position, above: number) {
  let isBetweenEntries = false;
  for await (const step of assemble(parts(quietScan(scan), start), settings, quietScan(scan), true)) {
    if (isEntry(step)) isBetweenEntries = true;
    else if (step.at < above) break;
    else if (isBetweenEntries) return step;
  }
  return undefined;
}
