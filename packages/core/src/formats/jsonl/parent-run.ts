import type { Located } from './any-journal.ts';
import type { TreeNode, TreeRules } from './tree.ts';

const MAX_NODES = 16;

/** Speeds up a walk that wants only positions. It passes over several records in one step, if each is the parent of the next. */
export class ParentRun<R> {
  readonly #linkOf: TreeRules<R>['link'];
  #reached?: TreeNode<R>;
  #nodes = 0;

  constructor(linkOf: TreeRules<R>['link']) {
    this.#linkOf = linkOf;
  }

  /** Starts a run below a node. */
  begin(from: TreeNode<R>): void {
    this.#reached = from;
    this.#nodes = 0;
  }

  /** Says whether the run continues through the next older record, and moves on to that record if so. */
  readonly take = ({ record, start, end }: Located<R>): boolean => {
    if (!this.#reached) return false;
    const link = this.#linkOf(record);
    if (!link) return true;
    const { id, parent } = link;
    if (id !== this.#reached.parent || !parent || parent === id || ++this.#nodes > MAX_NODES) return false;
    this.#reached = { record, start, end, id, parent };
    return true;
  };

  /** Ends the run, and gives its oldest node. */
  end(): TreeNode<R> | undefined {
    const reached = this.#reached;
    this.#reached = undefined;
    return reached;
  }
}
