import type { Located } from './any-journal.ts';
import type { TreeNode, TreeRules } from './tree.ts';

const MAX_NODES = 16;
/** How many records off the branch are read on the way to a parent, before it is searched for instead. */
export const NEARBY_RECORDS = 12;

/** Speeds up a walk that wants only positions. It passes over several records in one step, if each is the parent of the next. */
export class ParentRun<R> {
  readonly #linkOf: TreeRules<R>['link'];
  #reached?: TreeNode<R>;
  #nodes = 0;
  /** The first of the records off the branch that were passed since `#reached`, and how many they are. */
  #sibling?: TreeNode<R>;
  #siblings = 0;

  constructor(linkOf: TreeRules<R>['link']) {
    this.#linkOf = linkOf;
  }

  /** Starts a run below a node. */
  begin(from: TreeNode<R>): void {
    this.#nodes = 0;
    this.#reach(from);
  }

  /** Says whether the run continues through the next older record, and moves on to that record if it is the parent. */
  readonly take = ({ record, start, end }: Located<R>): boolean => {
    if (!this.#reached) return false;
    const link = this.#linkOf(record);
    if (!link) return true;
    const { id, parent } = link;
    if (id !== this.#reached.parent) {
      if (!this.#reached.parent || ++this.#siblings > NEARBY_RECORDS) return false;
      this.#sibling ??= { record, start, end, id, parent };
      return true;
    }
    if (!parent || parent === id || ++this.#nodes > MAX_NODES) return false;
    this.#reach({ record, start, end, id, parent });
    return true;
  };

  /** Ends the run. It gives its oldest node, and the record just before that if the run passed it as off the branch. */
  end(): { reached?: TreeNode<R>; sibling?: TreeNode<R> } {
    const ending = { reached: this.#reached, sibling: this.#sibling };
    this.#reach(undefined);
    return ending;
  }

  #reach(node: TreeNode<R> | undefined): void {
    this.#reached = node;
    this.#sibling = undefined;
    this.#siblings = 0;
  }
}
