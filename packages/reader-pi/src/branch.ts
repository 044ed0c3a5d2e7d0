import { ancestors, type Journal, type Link } from '@turntail/core/jsonl';
import type { Leaf, Position, Scan } from '@turntail/core/provider';
import type { PiRecord } from './records.ts';

/** Every record but the header is in the tree, hidden and unknown ones too. */
function link({ type, id, parentId }: PiRecord): Link | undefined {
  if (id !== undefined && parentId !== undefined) return { id, parent: parentId };
  // Version 1 has no links: each record follows the one before.
  return type === 'message' || type === 'compaction' ? { id: id ?? '' } : undefined;
}

/** The last record and its ancestors, newest first. Only a running Pi can name another leaf. */
export const activeBranch = <R extends PiRecord>(journal: Journal<R>, scan: Scan, from?: Position, selected?: Leaf) =>
  ancestors<R>(journal, { link, selected }, scan, from);
