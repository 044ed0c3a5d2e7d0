// Two ways to get to a distant place in a journal without assembling the entries on the way. Each implements
// `Transcript.leap`: it gives a position further along the same walk that is still above the offset `above`.
import { assemble, type Part } from '../../provider/assemble.ts';
import type { Settings } from '../../provider/contract.ts';
import { quietScan, type Scan } from '../../provider/scan.ts';
import { isEntry, type Position } from '../../provider/transcript.ts';

/** A shorter distance is cheaper to walk than to skip. */
const MIN_BYTES = 256 * 1024;
/** About what can be skimmed between two turns of the event loop. */
const MAX_BYTES = 8 * 1024 * 1024;
/** A skip stops short of its goal, to leave room for finding the end of an entry. These margins are tried in turn. */
const MARGINS_IN_POSITIONS = [1, 4, 16];
const MARGINS_IN_BYTES = [64 * 1024, 256 * 1024, 1024 * 1024];

/** A journal's parts from a position on, and the settings with which they are assembled into entries. */
export interface PartSource {
  parts(scan: Scan, from: Position): AsyncIterable<Part>;
  settings: Pick<Settings, 'bounds' | 'reasoning'>;
}

/** Skips ahead in a journal whose provider can follow the active branch from the records' links alone. */
export async function skipByLinks(
  source: PartSource,
  scan: Scan,
  from: Position,
  above: number,
): Promise<Position | undefined> {
  if (from.at - above < MIN_BYTES) return undefined;
  const passed: Position[] = [];
  for await (const part of source.parts(quietScan(scan, 'positions'), from)) {
    if ('role' in part) continue;
    if (part.at < above || (from.at - part.at > MAX_BYTES && passed.length > 16)) break;
    passed.push(part);
  }
  for (const start of MARGINS_IN_POSITIONS.flatMap((margin) => passed.at(-margin) ?? [])) {
    const position = await nextEntryBoundary(source, scan, start, above);
    if (position) return position;
  }
  return undefined;
}

/**
 * Skips ahead in a journal whose active branch is its records in order, less those that an undo takes back.
 * `pastUndos` gives the start of the first record in a range that has no undo after it.
 */
export async function skipByOffset(
  source: PartSource & { pastUndos(start: number, end: number): Promise<number> },
  scan: Scan,
  from: Position,
  above: number,
): Promise<Position | undefined> {
  if (from.at - above < MIN_BYTES) return undefined;
  for (const goal of MARGINS_IN_BYTES.map((margin) => above + margin).filter((offset) => offset < from.at)) {
    const at = await source.pastUndos(Math.max(goal, from.at - MAX_BYTES), from.at);
    const position = await nextEntryBoundary(source, scan, { at }, above);
    if (position) return position;
  }
  return undefined;
}

/** The first position that follows a whole entry. `start` will not do, since it may lie inside a response. */
async function nextEntryBoundary({ parts, settings }: PartSource, scan: Scan, start: Position, above: number) {
  let isBetweenEntries = false;
  for await (const step of assemble(parts(quietScan(scan), start), settings, quietScan(scan), true)) {
    if (isEntry(step)) isBetweenEntries = true;
    else if (step.at < above) break;
    else if (isBetweenEntries) return step;
  }
  return undefined;
}
