// The tree that a journal's records form when they name their parents.
import type { Leaf } from '../../provider/transcript.ts';
import type { Located, Range } from './any-journal.ts';

/** A record's place in the tree. */
export interface Link {
  id: string;
  /** Null at a root, where history ends. Undefined means whichever record precedes it. */
  parent?: string | null;
}

/** A record that is in the tree. */
export type TreeNode<R> = Located<R> & Link;

/** How a format's records form a tree. */
export interface TreeRules<R> {
  /** Undefined for a record that is not in the tree. */
  link(record: R): Link | undefined;
  /** For a record that moves the leaf: to an id, or with null to before the first record. */
  leaf?(record: R): string | null | undefined;
  /** The end of the branch, where a running agent knows it better than the file does. */
  selected?: Leaf;
  /**
   * The records between a child and its parent that belong to the conversation, newest first. By default none do.
   * `known` is the range's records of the tree, newest first, where they have been read already.
   */
  between?(range: Required<Range>, parent: TreeNode<R>, known?: Located<R>[]): AsyncIterable<Located<R>>;
  /** Whether a child's parent is known to be written after it, which is then no damage. */
  isLate?(child: TreeNode<R>): Promise<boolean>;
  /**
   * For a child whose parent is not before it: the link to follow instead, if the file is known to be healthy.
   * `isFirst` says that no record of the tree precedes the child.
   */
  relink?(child: TreeNode<R>, isFirst: boolean): Promise<Pick<Link, 'parent'> | undefined>;
  /** Whether a root goes on from the records before it, as after a clear. By default it has undone them all. */
  continuesAtRoot?(root: TreeNode<R>): Promise<boolean>;
}
