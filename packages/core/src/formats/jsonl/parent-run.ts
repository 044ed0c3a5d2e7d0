import type { Located } from './any-journal.ts';
import type { TreeNode, TreeRules } from './tree.ts';

const MAX_NODES = 16;

/** For a walk that wants positions alone: passes over a run of records, each the parent of the next, in one step. */
export class ParentRun<R> {
  readonly #linkOf: TreeRules<R>['link'];
  #reached?: TreeNode<R>;
  #nodes = 0;

  constructor(linkOf: TreeRules<R>['link']) {
    this.#linkOf = linkOf;
  }

  begin(from: TreeNode<R>): void {
    this.#reached = from;
    this.#nodes = 0;
  }

  /** Takes the next record back if the run goes on through it. Anything unusual ends the run. */
  readonly take = ({ record, start, end }: Located<R>): boolean => {
    if (!this.#reached) return false;
    const link = this.#linkOf(record);
    if (!link) return true;
    const { id, parent } = link;
    if (id !== this.#reached.parent || !parent || parent === id || ++this.#nodes > MAX_NODES) return false;
    this.#reached = { record, start, end, id, parent };
    return true;
  };

  /** The oldest node of the run. */
  end(): TreeNode<R> | undefined {
    const reached = this.#reached;
    this.#reached = undefined;
    return reached;
  }
}
