import { field, type Layout } from '../layout.ts';
import { walk } from './entries.ts';
import { ITEMS, stamps, THREADS } from './queries.ts';

const own = (path: string) => field('t.payload_json', path);

/** The tables of `statev2.sqlite`: one row for each item, updated in place. What is rolled back stays in them. */
export const v2: Layout = {
  threads: THREADS,
  threadColumns: `${own('worktreePath')} AS worktree,
    iif(${own('lineage.relationshipToParent')} = 'subagent', ${own('lineage.parentThreadId')}, NULL) AS parent`,
  lastTimes: [`SELECT updated_at FROM ${ITEMS} WHERE thread_id = t.thread_id ORDER BY ordinal DESC LIMIT 1`],
  stamps,
  walk,
};
