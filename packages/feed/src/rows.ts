// What the feed remembers of the entries that it has delivered: enough to compare them, and none of their text.
import { hash } from 'node:crypto';
import type { Entry } from '@turntail/core';
import type { Slice } from '@turntail/core/internal';
import type { Position } from '@turntail/core/provider';

/** An entry that has been delivered. Its digest stands in for it. */
export interface Row {
  id: string;
  digest: string;
  /** Whether it can go without an undo: a provisional entry is replaced, and an agent may take back a notice. */
  isTransient: boolean;
}

/** A position that a walk has passed, and the index of the row that is just newer. */
export interface Mark {
  key: string;
  at: number;
  index: number;
}

/** An entry's row. */
export const rowOf = (entry: Entry, json = JSON.stringify(entry)): Row => ({
  id: entry.id,
  digest: hash('sha1', json, 'base64'),
  isTransient: 'provisional' in entry || entry.role === 'notice',
});

/** Two positions with one key are followed by the same entries. */
export const keyOf = ({ at, state }: Position): string => `${at} ${JSON.stringify(state)}`;

/** The marks, oldest first, of a read that went backwards from the index `end`. */
export const marksOf = (marks: Slice['marks'], end: number): Mark[] =>
  marks.map(({ position, newer }) => ({ key: keyOf(position), at: position.at, index: end - newer })).reverse();
