import { field, type Layout } from '../layout.ts';
import { walk } from './entries.ts';
import { approval, commitMarks, ITEMS, launchOf, plan, stamps, THREADS } from './queries.ts';

const own = (path: string) => field('t.payload_json', path);
const parentIf = (relationship: string) =>
  `iif(${own('lineage.relationshipToParent')} = '${relationship}', ${own('lineage.parentThreadId')}, NULL)`;

/** The tables of `statev2.sqlite`: one row for each item, updated in place. What is rolled back stays in them. */
export const v2: Layout = {
  threads: THREADS,
  threadColumns: () => `${own('worktreePath')} AS worktree, ${own('branch')} AS branch,
    ${parentIf('subagent')} AS parent, ${parentIf('fork')} AS forkedFrom`,
  lastTimes: [`SELECT updated_at FROM ${ITEMS} WHERE thread_id = t.thread_id ORDER BY ordinal DESC LIMIT 1`],
  plan,
  approval,
  launchOf,
  commitMarks,
  stamps,
  walk,
};
