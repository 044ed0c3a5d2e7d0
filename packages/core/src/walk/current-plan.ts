// Most agents keep their plan in the calls that set it, and the last of those can lie far back. It is looked for in raw
// bytes, and the answer is remembered, so that a later look reads only what has been added since.
import { LRUCache } from 'lru-cache';
import type { PlanItem } from '../model/entry.ts';
import type { Draft, TaskChange } from '../provider/draft.ts';
import { quietScan, type Scan } from '../provider/scan.ts';
import { isEntry, isSamePosition, type Position, type Transcript } from '../provider/transcript.ts';
import { sessionKey } from './routes.ts';
import { ShortcutWalk } from './shortcuts.ts';

const MAX_SESSIONS = 2000;
/** The characters of all the plans that are remembered. */
const MAX_CHARACTERS = 4_000_000;
/** A remembered place is walked to only while it is this near. Further away, a search of raw bytes is quicker. */
const MAX_CATCH_UP_BYTES = 1024 * 1024;

/** A plan's items, each with the agent's id for it if it has one. */
type Tasks = readonly (PlanItem & { task?: string })[];

/** A whole new plan, or a change to one of its tasks. */
type PlanChange = Tasks | TaskChange;

/** The plan as it stood at a position. */
interface Remembered {
  position: Position;
  seal: string;
  tasks: Tasks | undefined;
}

/** Gives a session's current plan, if it has one. */
export type PlanFinder = (transcript: Transcript, scan: Scan) => Promise<PlanItem[] | undefined>;

/** Makes one reader's plan finder, from its provider's `planMarkers`. It looks back through at most `maxBytes`. */
export function planFinder(markers: readonly string[], maxBytes: number): PlanFinder {
  const remembered = new LRUCache<string, Remembered>({
    max: MAX_SESSIONS,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ tasks = [] }) => tasks.reduce((sum, { text }) => sum + text.length, 1),
  });

  return async (transcript, caller) => {
    const key = sessionKey(transcript);
    let known = remembered.get(key);
    if (known && transcript.seal(known.position) !== known.seal) known = undefined;

    const scan = quietScan({ ...caller, bytes: 0 });
    const walk = new ShortcutWalk(withPlanShortcuts(transcript), scan, {
      sieve: (bytes) => markers.some((marker) => bytes.includes(marker)),
    });
    /** The first position met, and the changes that lie above and below it, newest first. */
    let top: Position | undefined;
    const above: PlanChange[] = [];
    const below: PlanChange[] = [];

    for await (const step of walk.steps(undefined, () => known === undefined)) {
      if (isEntry(step)) {
        const changes = changesIn(step);
        (top ? below : above).push(...changes);
        if (changes.some(startsPlan)) break;
        continue;
      }
      top ??= step;
      if (known && isSamePosition(step, known.position)) {
        if (known.tasks) below.push(known.tasks);
        break;
      }
      // An undo can take the remembered position off the branch.
      if (known && (step.at < known.position.at || scan.bytes > MAX_CATCH_UP_BYTES)) known = undefined;
      // What is sifted is read again on the way to a match, and must not count twice.
      if (Math.max(walk.siftedBytes, scan.bytes - walk.siftedBytes) > maxBytes) break;
    }

    const tasks = below.reduceRight(apply, undefined);
    if (top) remembered.set(key, { position: top, seal: transcript.seal(top), tasks });
    return above.reduceRight(apply, tasks)?.map(({ text, status }) => ({ text, status }));
  };
}

const withPlanShortcuts = (transcript: Transcript): Pick<Transcript, 'walk' | 'sift' | 'leap'> =>
  transcript.planShortcuts
    ? { ...transcript.planShortcuts, walk: (scan, from) => transcript.walk(scan, from) }
    : transcript;

/** What an entry's calls do to the plan, newest first. */
function changesIn(entry: Draft): PlanChange[] {
  if (entry.role !== 'assistant') return [];
  const taken = entry.tools.filter(({ status }) => status === 'ok' || status === 'pending' || status === 'unknown');
  return taken.flatMap<PlanChange>(({ plan, taskChange }) => taskChange ?? (plan ? [plan] : [])).reverse();
}

const startsPlan = (change: PlanChange): boolean => !('op' in change) || change.op === 'first';

function apply(tasks: Tasks | undefined, change: PlanChange): Tasks | undefined {
  if (!('op' in change)) return change;
  const { op, task, text, status } = change;
  if (op === 'delete') return tasks?.filter((item) => item.task !== task);
  if (op === 'update' || (op === 'set' && (text === undefined || tasks?.some((item) => item.task === task)))) {
    return tasks?.map((item) =>
      item.task === task ? { task, text: text ?? item.text, status: status ?? item.status } : item,
    );
  }
  // Agents put a list away once all of it is done, so the next task begins a new one.
  const isNewList = op === 'first' || (op === 'add' && !tasks?.some((item) => item.status !== 'done'));
  return [...(isNewList ? [] : (tasks ?? [])), { task, text: text ?? '', status: status ?? 'pending' }];
}
