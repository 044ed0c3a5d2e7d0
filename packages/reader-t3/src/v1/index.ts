import type { Layout } from '../layout.ts';
import { walk } from './entries.ts';
import { approval, commitMarks, plan, stamps, token } from './queries.ts';

/** The tables of `state.sqlite`: messages and activities, merged by time. A revert deletes their rows. */
export const v1: Layout = {
  threads: 'projection_threads',
  threadColumns: (snapshot) => `t.worktree_path AS worktree, NULL AS parent, NULL AS forkedFrom,
    ${snapshot.columns('projection_threads').has('branch') ? 't.branch' : 'NULL'} AS branch`,
  lastTimes: ['projection_thread_messages', 'projection_thread_activities'].map(
    (table) => `SELECT max(created_at) FROM ${table} WHERE thread_id = t.thread_id`,
  ),
  token,
  commitMarks,
  stamps,
  walk,
  plan,
  approval,
};
