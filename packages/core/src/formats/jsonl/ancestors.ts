// The active branch of a journal whose records name their parents. Parents precede children, so one pass backwards
// finds it, and a link that is late or cyclic can only be missing, never followed in circles.

import { quietScan, type Scan } from '../../provider/scan.ts';
import type { Position } from '../../provider/transcript.ts';
import type { Located, Range } from './any-journal.ts';
import { findRecord } from './find-record.ts';
import type { Journal } from './journal.ts';
import { NEARBY_RECORDS, ParentRun } from './parent-run.ts';
import type { TreeNode, TreeRules } from './tree.ts';

/** A node's parent, and the range that is passed over on the way to it. */
interface ParentStep<R> {
  parent?: TreeNode<R>;
  gap?: Required<Range>;
  /** The gap's records, newest first, if they were all read on the way. */
  passed?: TreeNode<R>[];
}

/** The records of the active branch, newest first. Each ancestor comes with the position just before it. */
export async function* ancestors<R>(
  journal: Journal<R>,
  rules: TreeRules<R>,
  scan: Scan,
  from?: Position,
): AsyncGenerator<Located<R> & { position?: Position }> {
  const find = (id: string, range: Range) => findRecord(journal, rules.link, scan, id, range);
  const run = scan.wants === 'positions' ? new ParentRun(rules.link) : undefined;
  /** While the leaf is looked for, a record outside the tree may point to it. */
  let seeksLeaf = false;
  const passOver = (located: Located<R>) => run?.take(located) || !(seeksLeaf || rules.link(located.record));
  /** Set while records are read that may have to be read again. Damage among them is not noted yet. */
  let trial: { isDamaged: boolean } | undefined;
  const reading: Scan = Object.assign(quietScan(scan, scan.wants), {
    observe: scan.observe,
    note(code: string) {
      if (trial) trial.isDamaged = true;
      else scan.note(code);
    },
  });
  const below = (end: number | undefined) => journal.backward(reading, { end, passOver });
  let earlier = below(from?.at);

  async function jumpTo(node: TreeNode<R>): Promise<TreeNode<R>> {
    await earlier.return(undefined);
    earlier = below(node.start);
    return node;
  }

  /** The next tree record going backwards. */
  async function previous(isLeaf = false): Promise<TreeNode<R> | undefined> {
    seeksLeaf = isLeaf;
    for (let next = await earlier.next(); !next.done; next = await earlier.next()) {
      const { record, start, end } = next.value;
      const leaf = isLeaf ? rules.leaf?.(record) : undefined;
      if (leaf === null) return undefined;
      const chosen = leaf && (await find(leaf, { end: start }));
      if (chosen) return jumpTo(chosen);
      const link = rules.link(record);
      if (link) return { record, start, end, id: link.id, parent: link.parent };
    }
    return undefined;
  }

  /** Reads on from `nearest` to a record that lies just before it. Most forks are that short, and a search costs more. */
  async function reachNearby(id: string, nearest: TreeNode<R>): Promise<ParentStep<R> | undefined> {
    const passed = [nearest];
    trial = { isDamaged: false };
    let next = await previous();
    for (; next && next.id !== id && passed.length < NEARBY_RECORDS; next = await previous()) passed.push(next);
    const parent = next?.id === id && !trial.isDamaged ? next : undefined;
    trial = undefined;
    if (!parent) await jumpTo(nearest);
    return parent && { parent, gap: { start: parent.end, end: nearest.end }, passed };
  }

  /** Goes to the record with an id, which is `nearest` or lies before it. */
  async function reach(id: string, nearest: TreeNode<R> | undefined): Promise<ParentStep<R> | undefined> {
    if (!nearest) return undefined;
    if (nearest.id === id) return { parent: nearest };
    // Only a format that may keep a gap's records gains by parsing them.
    const nearby = rules.between && scan.wants !== 'links' ? await reachNearby(id, nearest) : undefined;
    if (nearby) return nearby;
    const parent = await find(id, { end: nearest.start });
    return parent && { parent: await jumpTo(parent), gap: { start: parent.end, end: nearest.end } };
  }

  async function parentOf(node: TreeNode<R>): Promise<ParentStep<R>> {
    if (node.parent === null && !(await rules.continuesAtRoot?.(node))) return {};
    run?.begin(node);
    let nearest = await previous();
    const { reached: child = node, sibling } = run?.end() ?? {};
    if (sibling && nearest?.id !== child.parent) nearest = await jumpTo(sibling);
    if (typeof child.parent !== 'string' || nearest?.id === child.parent || (await rules.isLate?.(child))) {
      return { parent: nearest };
    }
    const found = await reach(child.parent, nearest);
    if (found) return found;

    const other = await rules.relink?.(child, !nearest);
    if (other?.parent === null) return {};
    const relinked = other && (other.parent === undefined ? { parent: nearest } : await reach(other.parent, nearest));
    if (relinked) return relinked;
    scan.note('missing_parent');
    scan.unverified = true;
    return { parent: nearest };
  }

  /** The newest record in a step's gap with an id. */
  const findInGap = (id: string, { gap, passed }: ParentStep<R>) =>
    passed ? passed.find((node) => node.id === id) : gap && find(id, gap);

  /** The last record, unless it is a second copy of an earlier one: that would undo all that lies between them. */
  async function findLeaf(): Promise<{ leaf?: TreeNode<R>; step?: ParentStep<R> }> {
    if (rules.selected === null) return {};
    if (rules.selected !== undefined) {
      const selected = await find(rules.selected, {});
      if (selected) return { leaf: await jumpTo(selected) };
      scan.unverified = true;
    }
    for (let leaf = await previous(true); leaf; leaf = await previous(true)) {
      const step = await parentOf(leaf);
      const original = await (leaf.parent === null ? find(leaf.id, { end: leaf.start }) : findInGap(leaf.id, step));
      if (!original) return { leaf, step };
      await jumpTo(leaf);
    }
    return {};
  }

  try {
    let { leaf: node, step } = from ? { leaf: await nodeAt(journal, rules, scan, from.at) } : await findLeaf();
    while (node) {
      // A record that is its own parent is a second copy too, chained on to the first.
      const isCopy = node.parent === node.id && (await find(node.id, { end: node.start }));
      if (node.start !== from?.at && !isCopy) {
        yield { record: node.record, start: node.start, end: node.end, position: { at: node.start } };
      }
      step ??= await parentOf(node);
      const { parent, gap, passed } = step;
      if (parent && gap && rules.between && !run) {
        // Where records were written twice, the first copies lie between the second ones and their parent.
        const end = (await findInGap(node.id, step))?.start ?? gap.end;
        yield* rules.between(
          { start: gap.start, end },
          parent,
          passed?.filter(({ start }) => start < end),
        );
      }
      [node, step] = [parent, undefined];
    }
  } finally {
    await earlier.return(undefined);
  }
}

async function nodeAt<R>(journal: Journal<R>, rules: TreeRules<R>, scan: Scan, start: number) {
  for await (const located of journal.forward(quietScan(scan), { start })) {
    const link = rules.link(located.record);
    return link && { ...located, ...link };
  }
  return undefined;
}
