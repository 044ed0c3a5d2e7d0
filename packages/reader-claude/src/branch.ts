// A strict parent walk loses too much here: Claude Code writes parallel results as siblings, and hangs progress and
// retry notices on older records. So the conversation is the file in order, less the spans that a rewind undid.

import {
  ancestors,
  findRecord,
  type Journal,
  type Link,
  type Located,
  type Range,
  type TreeNode,
  type TreeRules,
} from '@turntail/core/jsonl';
import { type Leaf, type Position, quietScan, type Scan } from '@turntail/core/provider';
import { isSubagent } from './locate.ts';
import { startsAfterClear } from './look-ahead.ts';
import { actOf, feedbackOf } from './prompts.ts';
import { type ClaudeRecord, isBoundary, resultsIn } from './records.ts';

/** How far to look for a record that is nearly always absent: a late parent, or the first of two copies. */
const REACH_BYTES = 4 * 1024 * 1024;
/** How many records in a row can be written after their children. */
const MAX_LATE_PARENTS = 16;
const NO_LEAF = '00000000-0000-0000-0000-000000000000';

/** The records of the conversation, newest first, from `selected` where something else says which is the last. */
export function activeBranch(journal: Journal<ClaudeRecord>, scan: Scan, from?: Position, selected?: Leaf) {
  const readsSidechain = isSubagent(journal.path);

  function link(record: ClaudeRecord): Link | undefined {
    // Old releases wrote subagents' records into the parent's file.
    if (!record.uuid || (record.isSidechain && !readsSidechain)) return undefined;
    return { id: record.uuid, parent: isBoundary(record) ? record.logicalParentUuid : record.parentUuid };
  }

  /** A rewind always goes back to before a prompt, so what precedes the earliest one in a gap was not undone. */
  async function survey(
    gap: Required<Range>,
    parentId: string,
    known?: Located<ClaudeRecord>[],
  ): Promise<{ end: number; copies: Set<number> }> {
    const seen = new Set([parentId]);
    const copies = new Set<number>();
    for await (const { record, start } of known?.toReversed() ?? journal.forward(quietScan(scan), gap)) {
      const own = link(record);
      // The progress of parallel calls hangs on records before the gap. It shows nothing, so a copy of it does no harm.
      if (!own || (record.type === 'progress' && !seen.has(own.parent ?? ''))) continue;
      // A record that hangs on nothing in the gap may be an old one, written again. A repeated result does no harm,
      // unless it holds a prompt.
      const isStray = !seen.has(own.parent ?? '') && (resultsIn(record).length === 0 || !!feedbackOf(record));
      const before = { start: Math.max(0, gap.start - REACH_BYTES), end: gap.start };
      if (seen.has(own.id) || (isStray && (await findRecord(journal, link, scan, own.id, before)))) copies.add(start);
      else if (actOf(record)?.kind === 'prompt') return { end: start, copies };
      else seen.add(own.id);
    }
    return { end: gap.end, copies };
  }

  const findAfter = ({ end }: TreeNode<ClaudeRecord>, id: string) =>
    findRecord(journal, link, scan, id, { start: end, end: end + REACH_BYTES });

  /** Where the chain goes on if a child's parent is not before it, but nothing has been lost. */
  async function relink(child: TreeNode<ClaudeRecord>, isFirst: boolean): Promise<Pick<Link, 'parent'> | undefined> {
    // A compaction in mid-turn can name a record that never reached the disk.
    if (isBoundary(child.record)) return {};
    let { parent } = child;
    for (let count = 0; count < MAX_LATE_PARENTS && parent !== child.id; count++) {
      if (typeof parent !== 'string') return {};
      // A result or an attachment can overtake its parent, and the chain then goes on from that one's parent.
      const late = await findAfter(child, parent);
      // A file can open in mid-chain, and nothing before its first record can have been undone.
      if (!late) return isFirst ? { parent: null } : count > 0 ? { parent } : undefined;
      parent = late.parent;
    }
    return undefined;
  }

  const rules: TreeRules<ClaudeRecord> = {
    link,
    selected,
    leaf({ body }) {
      if (body?.type !== 'last-prompt' || !body.explicit || body.leafUuid === NO_LEAF) return undefined;
      return body.leafUuid === null && !body.rewound ? undefined : body.leafUuid;
    },
    // An automatic compaction can name as its parent a record that is written after it.
    isLate: async (child) => isBoundary(child.record) && !!(await findAfter(child, child.parent ?? '')),
    relink,
    // A second copy of a root is no new start.
    continuesAtRoot: async ({ id, start }) =>
      start > 0 &&
      (await startsAfterClear(journal, scan, start)) &&
      !(await findRecord(journal, link, scan, id, { end: start })),

    async *between(range, parent, known) {
      const { end, copies } = await survey(range, parent.id, known);
      const kept = known?.filter(({ start }) => start < end) ?? journal.backward(scan, { start: range.start, end });
      for await (const located of kept) {
        if (link(located.record) && !copies.has(located.start) && !isTentative(located.record)) yield located;
      }
    },
  };
  return ancestors(journal, rules, scan, from);
}

/** A compaction that counts only if the chain goes on from it. */
const isTentative = ({ body }: ClaudeRecord): boolean => body?.type === 'system' && !!body.requiresActiveLeafCommit;
