// Where a conversation cannot be read from its end, we keep the ids of its rows and which of them are copies.
import type { Bounds } from '@turntail/core';
import { countBelow, type Scan } from '@turntail/core/provider';
import type { Database, Snapshot } from '@turntail/sqlite';
import { LRUCache } from 'lru-cache';
import { Copies } from './copies.ts';
import type { Chain } from './lineage.ts';
import { queriesFor } from './queries.ts';
import { KeyRow } from './records.ts';

/** How many rows of a conversation one live check may read. */
export const MAX_CHECKED_ROWS = 32_768;

const MAX_LEDGERS = 8;
const KEYS_PER_SNAPSHOT = 1024;
/** How many rows of the table are scanned at a time. */
const TABLE_STEP = 256;
/** After scanning this many rows of other sessions, a ledger reads its own session's index instead. */
const MAX_FOREIGN_ROWS = 4096;

const messagesIn = (chain: Chain): number => chain.reduce((sum, { messages = 0 }) => sum + messages, 0);

/** The rows of one conversation, for as long as it only grows. It learns of them from the end, as they are needed. */
export class Ledger {
  /** Absent where there has been no compaction. */
  readonly copies?: Copies;
  readonly #signature: string;
  readonly #sessions: string[];
  /** The conversation's rows above `base` and up to `watermark`, in ascending order. */
  #ids: number[] = [];
  #base: number;
  /** The highest id of any session, and this conversation's own count of messages, at the last look. */
  #watermark: number;
  #messages: number;
  #foreignRows = 0;
  #keyed = 0;

  constructor(snapshot: Snapshot, chain: Chain, signature: string, isCompacted: boolean) {
    this.copies = isCompacted ? new Copies() : undefined;
    this.#signature = signature;
    this.#sessions = chain.map(({ id }) => id);
    this.#base = this.#watermark = highestId(snapshot);
    this.#messages = messagesIn(chain);
  }

  /** How many keys `findCopies` has still to read, of the rows that have been reached. */
  get unkeyed(): number {
    return this.copies ? this.#ids.length - this.#keyed : 0;
  }

  /** Takes in the rows that were added. False if anything else has happened, or a new ledger would cost less. */
  extend(snapshot: Snapshot, chain: Chain, signature: string): boolean {
    const highest = highestId(snapshot);
    if (signature !== this.#signature || highest < (this.#ids.at(-1) ?? this.#base)) return false;
    const { isOrdered, idsBetween } = queriesFor(snapshot);
    const worthReading = Math.min(2 * TABLE_STEP + this.#ids.length, MAX_CHECKED_ROWS);
    if (!isOrdered && highest - this.#watermark > worthReading) return false;
    const added = this.#select(snapshot, MAX_CHECKED_ROWS, idsBetween, this.#watermark, highest);
    // A compaction resets the count, and so does a retry that writes the session again.
    if (!added || messagesIn(chain) !== this.#messages + added.length) return false;
    for (const id of added) this.#ids.push(id);
    this.#watermark = highest;
    this.#messages = messagesIn(chain);
    return true;
  }

  /**
   * Takes in the rows from `floor` up. False if that means reading more than `maxRows`.
   *
   * The table is in the order of ids, and the index of an old build only in that of times, which can step back. So we
   * read the table backwards while few of its rows are another session's, and after that all of this one's index.
   */
  reach(snapshot: Snapshot, floor: number, maxRows = 2 ** 32): boolean {
    const base = this.#base;
    if (floor > base || base === -Infinity) return true;
    const { allIds, idsBetween } = queriesFor(snapshot);
    const span = base - floor + 1;
    const isNear = !this.copies && this.#foreignRows + span <= Math.min(this.#messages, MAX_FOREIGN_ROWS);
    const found = isNear
      ? this.#select(snapshot, maxRows, idsBetween, floor - 1, base)
      : this.#select(snapshot, maxRows, allIds)?.filter((id) => id <= base);
    if (!found) return false;
    this.#ids = found.concat(this.#ids);
    this.#base = isNear ? floor - 1 : -Infinity;
    this.#foreignRows += span - found.length;
    return true;
  }

  /** The ids below `limit` and down to `floor`, highest first. */
  *below(snapshot: Snapshot, limit: number, floor = -Infinity): Generator<number> {
    for (let last = limit; ; this.reach(snapshot, Math.min(last, this.#base) - TABLE_STEP)) {
      const ids = this.#ids;
      for (let index = countBelow(ids, last); index > 0; ) {
        last = ids[--index] as number;
        if (last < floor) return;
        yield last;
      }
      if (floor > this.#base || this.#base === -Infinity) return;
    }
  }

  /** The ids that a query gives for each session, in ascending order. Undefined if they are more than `maxRows`. */
  #select(snapshot: Snapshot, maxRows: number, query: string, ...range: number[]): number[] | undefined {
    let ids: number[] = [];
    for (const session of this.#sessions) {
      ids = ids.concat(JSON.parse(String(snapshot.row(query, session, ...range, maxRows - ids.length + 1)?.ids)));
      if (ids.length > maxRows) return undefined;
    }
    return ids.sort((a, b) => a - b);
  }

  /** Reads the keys of the rows that are new since the last time, to find the copies among them. Reach all rows first. */
  async findCopies(database: Database, { recordBytes }: Bounds, scan: Scan): Promise<void> {
    const { copies } = this;
    // This work belongs to no page, so it must not use up a page's budget or fail because of a commit.
    const apart = { ...scan, page: undefined };
    while (copies && this.#keyed < this.#ids.length) {
      await database.read(apart, (snapshot) => {
        for (const id of this.#ids.slice(this.#keyed, this.#keyed + KEYS_PER_SNAPSHOT)) {
          const row = KeyRow.safeParse(snapshot.row(queriesFor(snapshot).key, { id, maxBytes: recordBytes })).data;
          if (row) copies.add(row);
          this.#keyed++;
          if (snapshot.isFull) return;
        }
      });
    }
  }
}

/** The highest id of any session's rows. Ids are not used again, so every later row lies above it. */
export const highestId = (snapshot: Snapshot): number => Number(snapshot.row(queriesFor(snapshot).highestId)?.id ?? 0);

/** Gives a conversation's ledger, up to date, or undefined if its rows can be read straight from an index. */
export type Ledgers = (snapshot: Snapshot, chain: Chain, held?: Ledger) => Ledger | undefined;

/** Keeps the ledgers that were used last, so that the next page of a conversation need not make its own. */
export function keepLedgers(): Ledgers {
  const kept = new LRUCache<string, Ledger>({ max: MAX_LEDGERS });
  return (snapshot, chain, held) => {
    const { isOrdered, compacted } = queriesFor(snapshot);
    const isCompacted = chain.length > 1 || snapshot.row(compacted, chain[0].id) !== undefined;
    if (isOrdered && !isCompacted) return undefined;

    const key = `${snapshot.generation} ${chain[0].id}`;
    // An undo or an edit leaves the ids as they are, and matters only to what counts as a copy.
    const sessions = chain.map(({ id, rewinds, revision }) => (isCompacted ? [id, rewinds, revision] : id));
    const signature = JSON.stringify([key, snapshot.overwrites, sessions]);
    const ledger =
      [...new Set([held, kept.get(key)])].find((known) => known?.extend(snapshot, chain, signature)) ??
      new Ledger(snapshot, chain, signature, isCompacted);
    kept.set(key, ledger);
    return ledger;
  };
}
