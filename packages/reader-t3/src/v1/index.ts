import type { Layout } from '../layout.ts';
import { walk } from './entries.ts';
import { plan, stamps, token } from './queries.ts';

/** The tables of `state.sqlite`: messages and activities, merged by time. A revert deletes their rows. */
export const v1: Layout = {
  threads: 'projection_threads',
  threadColumns: 't.worktree_path AS worktree, NULL AS parent',
  token,
  stamps,
  walk,
  plan,
};
