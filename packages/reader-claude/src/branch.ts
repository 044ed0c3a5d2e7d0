// A strict parent walk loses too much here: Claude Code writes parallel results as siblings, and hangs progress and
// retry notices on older records. So the conversation is the file in order, less the spans that a rewind undid.

import { ancestors, findRecord, type Journal, type Link, type Range, type TreeRules } from '@turntail/core/jsonl';
import { type Leaf, type Position, quietScan, type Scan } from '@turntail/core/provider';
import { isSubagent } from './locate.ts';
import { actOf } from './prompts.ts';
import type { ClaudeRecord } from './records.ts';

/** How far to look for a record that is nearly always absent: a late parent, or the first of two copies. */
const REACH_BYTES = 4 * 1024 * 1024;
const NO_LEAF = '00000000-0000-0000-0000-000000000000';

/** Whether a record marks a compaction. */
export const isBoundary = ({ body }: ClaudeRecord): boolean =>
  body?.type === 'system' && body.subtype === 'compact_boundary';

/** The records of the conversation, newest first, from `selected` where something else says which is the last. */
export function activeBranch(journal: Journal<ClaudeRecord>, scan: Scan, from?: Position, selected?: Leaf) {
  const readsSidechain = isSubagent(journal.path);

  function link(record: ClaudeRecord): Link | undefined {
    // Old releases wrote subagents' records into the parent's file.
    if (!record.uuid || (record.isSidechain && !readsSidechain)) return undefined;
    return { id: record.uuid, parent: isBoundary(record) ? record.logicalParentUuid : record.parentUuid };
  }

  /** A rewind always goes back to before a prompt, so what precedes the earliest one in a gap was not undone. */
  async function survey(gap: Required<Range>, parentId: string): Promise<{ end: number; copies: Set<number> }> {
    const seen = new Set([parentId]);
    const copies = new Set<number>();
    for await (const { record, start } of journal.forward(quietScan(scan), gap)) {
      const own = link(record);
      if (!own) continue;
      // A record that hangs on nothing in the gap may be an old one, written again. A repeated result does no harm.
      const isStray = !seen.has(own.parent ?? '') && !isResult(record);
      const before = { start: Math.max(0, gap.start - REACH_BYTES), end: gap.start };
      if (seen.has(own.id) || (isStray && (await findRecord(journal, link, scan, own.id, before)))) copies.add(start);
      else if (actOf(record)?.kind === 'prompt') return { end: start, copies };
      else seen.add(own.id);
    }
    return { end: gap.end, copies };
  }

  const rules: TreeRules<ClaudeRecord> = {
    link,
    selected,
    leaf({ body }) {
      if (body?.type !== 'last-prompt' || !body.explicit || body.leafUuid === NO_LEAF) return undefined;
      return body.leafUuid === null && !body.rewound ? undefined : body.leafUuid;
    },
    // An automatic compaction can name as its parent a record that is written after it.
    isLate: async ({ record, parent, end }) =>
      isBoundary(record) &&
      !!(await findRecord(journal, link, scan, parent ?? '', { start: end, end: end + REACH_BYTES })),

    async *between(range, parent) {
      const { end, copies } = await survey(range, parent.id);
      for await (const located of journal.backward(scan, { start: range.start, end })) {
        if (link(located.record) && !copies.has(located.start) && !isTentative(located.record)) yield located;
      }
    },
  };
  return ancestors(journal, rules, scan, from);
}

/** A compaction that counts only if the chain goes on from it. */
const isTentative = ({ body }: ClaudeRecord): boolean => body?.type === 'system' && !!body.requiresActiveLeafCommit;

const isResult = ({ body }: ClaudeRecord): boolean =>
  body?.type === 'user' && Array.isArray(body.message.content) && body.message.content[0]?.type === 'tool_result';
