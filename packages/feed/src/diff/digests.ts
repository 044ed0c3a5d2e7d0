// What the feed remembers of the entries that it has delivered: enough to compare them, and none of their text.
import { hash } from 'node:crypto';
import type { Entry } from '@turntail/core';
import type { Slice } from '@turntail/core/internal';
import type { Position } from '@turntail/core/provider';

/** What stands in for a delivered entry. */
export interface EntryDigest {
  id: string;
  digest: string;
  /** Whether it can disappear without an undo: a provisional entry is replaced, and an agent may take back a notice. */
  isTransient: boolean;
}

/** A position that a walk has passed, tied to the delivered entries. A later walk can stop when it reaches one. */
export interface Mark {
  /** See `positionKey`. */
  key: string;
  at: number;
  /** The index of the oldest delivered entry above the position. */
  index: number;
}

/** The digest of an entry. Pass its JSON if that is already at hand. */
export const digestEntry = (entry: Entry, json = JSON.stringify(entry)): EntryDigest => ({
  id: entry.id,
  digest: hash('sha1', json, 'base64'),
  isTransient: 'provisional' in entry || entry.role === 'notice',
});

/** A position as text. Walks from two positions with the same key meet the same entries. */
export const positionKey = ({ at, state }: Position): string => `${at} ${JSON.stringify(state)}`;

/** Turns the positions of a read that went backwards from the index `end` into marks, oldest first. */
export const marksOf = (passed: Slice['marks'], end: number): Mark[] =>
  passed.map(({ position, newer }) => ({ key: positionKey(position), at: position.at, index: end - newer })).reverse();
