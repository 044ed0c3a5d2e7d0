import { statSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Target, Touch } from './model.ts';
import type { Outside, Project } from './project.ts';

/** The touches, weakest first. */
const STRENGTH: Touch[] = ['hit', 'read', 'edit'];

/** The most paths of one call, so that a listing of a whole disk does not swamp the trace. */
const MAX_PATHS = 1000;
const MAX_PATH_LENGTH = 4096;

/** Makes the function that turns one call's mentions into its targets. It looks for each guessed file once. */
export function targetFinder(project: Project) {
  const known = new LRUCache<string, boolean>({ max: 50_000 });

  function exists(path: string): boolean {
    const found = known.get(path) ?? (project.root !== undefined && isFile(join(project.root, path)));
    known.set(path, found);
    return found;
  }

  return (mentions: Target[]): { targets: Target[]; outside: Outside[] } => {
    const targets: Target[] = [];
    const outside: Outside[] = [];
    for (const { path, touch, lines, weak } of merge(mentions)) {
      const located = project.locate(path);
      if (typeof located === 'object') outside.push(located);
      else if (located && (!weak || exists(located))) {
        targets.push({ path: located, touch, ...(lines?.length && { lines }), ...(weak && { weak }) });
      }
    }
    return { targets, outside };
  };
}

/** One target a path: the strongest touch wins, lines add up, and the first mention says whether it is weak. */
function merge(mentions: Target[]): Iterable<Target> {
  const merged = new Map<string, Target>();
  for (const { path, touch, lines = [], weak } of mentions) {
    if (path.length > MAX_PATH_LENGTH || (merged.size >= MAX_PATHS && !merged.has(path))) continue;
    const target = merged.get(path) ?? { path, touch, lines: [], weak };
    if (STRENGTH.indexOf(touch) > STRENGTH.indexOf(target.touch)) target.touch = touch;
    target.lines?.push(...lines);
    merged.set(path, target);
  }
  return merged.values();
}

/** Most guessed paths do not exist, and only the synchronous `stat` can say so without the cost of making an error. */
function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
