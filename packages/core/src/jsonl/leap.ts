import { assemble, type Part } from '../assemble.ts';
import { isEntry, type Position, type Scan, type Settings } from '../provider.ts';
import { aside } from '../scan.ts';

/** A shorter way is cheaper to walk. */
const LEAST_BYTES = 256 * 1024;
/** About what can be skimmed between two turns of the event loop. */
const MOST_BYTES = 8 * 1024 * 1024;
/** How many positions short of the furthest one to try to land, in turn. */
const RUN_UPS = [1, 4, 16];

/** Implements `Transcript.leap` for a journal whose provider can follow its branch by links alone. */
export async function leap(
  parts: (scan: Scan, from: Position) => AsyncIterable<Part>,
  settings: Pick<Settings, 'bounds' | 'reasoning'>,
  scan: Scan,
  from: Position,
  above: number,
): Promise<Position | undefined> {
  if (from.at - above < LEAST_BYTES) return undefined;
  const passed: Position[] = [];
  for await (const part of parts(aside(scan, 'positions'), from)) {
    if ('role' in part) continue;
    if (part.at < above || (from.at - part.at > MOST_BYTES && passed.length > 16)) break;
    passed.push(part);
  }

  // Such a position may lie inside a response. The first one after an entry does not.
  for (const start of RUN_UPS.flatMap((records) => passed.at(-records) ?? [])) {
    let isBetweenEntries = false;
    for await (const step of assemble(parts(aside(scan), start), settings, aside(scan), true)) {
      if (isEntry(step)) isBetweenEntries = true;
      else if (step.at < above) break;
      else if (isBetweenEntries) return step;
    }
  }
  return undefined;
}
