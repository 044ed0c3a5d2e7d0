// Walks only go backwards, so reading a session forwards would start from its end for every page. A route remembers some
// positions along the branch, and how many entries lie between them, so that a walk can start just above where it is needed.
import { LRUCache } from 'lru-cache';
import { inView } from '../clip/view.ts';
import type { View } from '../model/page.ts';
import { quietScan, type Scan } from '../provider/scan.ts';
import { isEntry, isSamePosition, type Position, type Transcript } from '../provider/transcript.ts';

/** How many entries lie between two waypoints, where the stretch has been walked. */
const ENTRIES_PER_WAYPOINT = 8;
/** For all of a reader's routes together. A waypoint takes about 200 bytes. */
const MAX_WAYPOINTS = 100_000;
/** How much may have been appended since a route was made, for it to be worth walking down to. */
const MAX_CATCH_UP_BYTES = 4 * 1024 * 1024;

/** A position on a session's branch. */
interface Waypoint {
  position: Position;
  /** The next older one. */
  next?: Waypoint;
  /** How many entries each view shows between it and the next, or the session's start. Absent if that has not been walked. */
  entries?: Record<View, number>;
}

/** Where a walk is going, and how many newer entries it must meet before it gets there. */
export interface Destination {
  at: number;
  view: View;
  newer: number;
}

/** The routes through the sessions that one reader has lately read from the middle. */
export class Routes {
  readonly #known = new LRUCache<string, { top: Waypoint; seal: string }>({ maxSize: MAX_WAYPOINTS });

  /** The last position at or after `from`, on the same walk, from which a destination is still far enough ahead. */
  async approach(transcript: Transcript, caller: Scan, from: Position, destination: Destination): Promise<Position> {
    const scan = quietScan(caller, 'text');
    const key = sessionKey(transcript);
    const known = this.#known.get(key);
    const top =
      known && transcript.seal(known.top.position) === known.seal
        ? await extend(transcript, scan, from, known.top)
        : { position: from };
    const start = await findStart(transcript, scan, top, destination);

    let size = 1;
    for (let waypoint = top.next; waypoint; waypoint = waypoint.next) size++;
    this.#known.set(key, { top, seal: transcript.seal(from) }, { size });
    return start === top ? from : start.position;
  }
}

/** Tells a session from others of the same reader. An id alone may not, since a host can open any path. */
export const sessionKey = ({ id, paths }: Transcript): string => `${id}\0${paths[0]}`;

/** A route from the session's present end. It goes on as the old one, unless an undo has taken that off the branch. */
async function extend(transcript: Transcript, scan: Scan, from: Position, old: Waypoint): Promise<Waypoint> {
  if (isSamePosition(from, old.position)) return old;
  const top: Waypoint = { position: from };
  if (from.at <= old.position.at) return top;
  const last = await walkStretch(transcript, scan, top, old.position.at, scan.bytes + MAX_CATCH_UP_BYTES);
  if (isSamePosition(last.position, old.position)) Object.assign(last, old);
  return top;
}

/** Fills in the route, from the destination upwards, until enough entries are known to lie between a waypoint and it. */
async function findStart(
  transcript: Transcript,
  scan: Scan,
  top: Waypoint,
  destination: Destination,
): Promise<Waypoint> {
  const { at, view, newer } = destination;
  /** The waypoints above the destination whose stretches have not been counted yet, newest first. */
  const path: Waypoint[] = [];
  const descend = (from: Waypoint | undefined, lowest: number) => {
    for (let here = from; here && here.position.at > lowest; here = here.next) path.push(here);
  };
  descend(top, at);

  let count = 0;
  let start: Waypoint | undefined;
  for (let waypoint = path.pop(); waypoint; waypoint = path.pop()) {
    if (!waypoint.entries) {
      const lowest = start?.position.at ?? at;
      await fillStretch(transcript, scan, waypoint, lowest);
      descend(waypoint, lowest);
      continue;
    }
    // The lowest stretch holds the destination, and so also entries that are older.
    if (start) count += waypoint.entries[view];
    start = waypoint;
    if (count >= newer) return start;
  }
  return top;
}

/** Halves a stretch that has not been walked, where the provider can skip ahead, and else walks it down to `lowest`. */
async function fillStretch(transcript: Transcript, scan: Scan, upper: Waypoint, lowest: number): Promise<void> {
  const { position, next } = upper;
  const middle = await transcript.leap?.(scan, position, Math.ceil((position.at + lowest) / 2));
  if (middle && middle.at < position.at && middle.at > lowest) {
    Object.assign(upper, { next: { position: middle, next }, entries: undefined });
    return;
  }
  const fresh: Waypoint = { position };
  const last = await walkStretch(transcript, scan, fresh, lowest, Infinity);
  if (next && last.position.at <= next.position.at) Object.assign(last, next);
  else last.next = next;
  // Another read may be using the route, so the stretch is put in only once it is whole.
  Object.assign(upper, fresh);
}

/** Adds waypoints below one, down to the first position at or below `lowest`, and gives the last of them. */
async function walkStretch(
  transcript: Transcript,
  scan: Scan,
  first: Waypoint,
  lowest: number,
  maxBytes: number,
): Promise<Waypoint> {
  let last = first;
  let entries = { full: 0, conversation: 0 };
  for await (const step of transcript.walk(scan, first.position)) {
    if (isEntry(step)) {
      entries.full++;
      if (inView(step, 'conversation')) entries.conversation++;
      continue;
    }
    const isEnd = step.at <= lowest || scan.bytes > maxBytes;
    if (!isEnd && (entries.full < ENTRIES_PER_WAYPOINT || step.at === last.position.at)) continue;
    last.entries = entries;
    last.next = { position: step };
    last = last.next;
    if (isEnd) return last;
    entries = { full: 0, conversation: 0 };
  }
  last.entries = entries;
  return last;
}
