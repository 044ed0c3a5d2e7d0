// Where a conversation cannot be read from its end, we keep the ids of its rows and which of them are copies.
import type { Bounds, Scan } from '@turntail/core';
import type { Database, Snapshot } from '@turntail/sqlite';
import { Copies } from './copies.ts';
import type { Chain } from './lineage.ts';
import { queriesFor } from './queries.ts';
import { KeyRow } from './records.ts';

const MOST_LEDGERS = 8;
const MOST_RECENT_ROWS = 512;
const KEYS_PER_SNAPSHOT = 1024;

/** The rows of one conversation, for as long as it only grows. */
export class Ledger {
  /** In ascending order. */
  ids: number[] = [];
  /** Absent where there has been no compaction. */
  readonly copies?: Copies;
  readonly #signature: string;
  /** The highest id of any session, and this conversation's own count of messages, at the last look. */
  #watermark = -Infinity;
  #messages?: number;
  #keyed = 0;

  constructor(signature: string, isCompacted: boolean) {
    this.#signature = signature;
    this.copies = isCompacted ? new Copies() : undefined;
  }

  /** Takes in the rows that were added. False if anything else has happened, which ends the ledger's use. */
  extend(snapshot: Snapshot, chain: Chain, signature: string): boolean {
    const highest = highestId(snapshot);
    if (signature !== this.#signature || highest < (this.ids.at(-1) ?? -Infinity)) return false;
    const { isOrdered, idsAbove, recentIds } = queriesFor(snapshot);
    const query = !isOrdered && highest - this.#watermark <= MOST_RECENT_ROWS ? recentIds : idsAbove;
    const added = chain
      .flatMap(({ id }): number[] => JSON.parse(String(snapshot.row(query, id, this.#watermark)?.ids)))
      .sort((a, b) => a - b);
    // A compaction resets the count, and so does a retry that writes the session again.
    const messages = chain.reduce((sum, session) => sum + (session.messages ?? 0), 0);
    if (this.#messages !== undefined && messages !== this.#messages + added.length) return false;
    for (const id of added) this.ids.push(id);
    [this.#watermark, this.#messages] = [highest, messages];
    return true;
  }

  /** The ids below one, highest first. */
  *below(limit: number): Generator<number> {
    let [low, high] = [0, this.ids.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.ids[middle] ?? limit) < limit) low = middle + 1;
      else high = middle;
    }
    while (low > 0) yield this.ids[--low] as number;
  }

  /** Reads the keys of the rows that are new since the last time, to find the copies among them. */
  async findCopies(database: Database, { recordBytes }: Bounds, scan: Scan): Promise<void> {
    const { copies } = this;
    // The pass is not a part of any page, so it must not use up a page's budget.
    const apart = { ...scan };
    while (copies && this.#keyed < this.ids.length) {
      await database.read(apart, (snapshot) => {
        for (const id of this.ids.slice(this.#keyed, this.#keyed + KEYS_PER_SNAPSHOT)) {
          const row = KeyRow.safeParse(snapshot.row(queriesFor(snapshot).key, { id, mostBytes: recordBytes })).data;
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
  const kept = new Map<string, Ledger>();
  return (snapshot, chain, held) => {
    const { isOrdered, compacted } = queriesFor(snapshot);
    const isCompacted = chain.length > 1 || snapshot.row(compacted, chain[0].id) !== undefined;
    if (isOrdered && !isCompacted) return undefined;

    const key = `${snapshot.generation} ${chain[0].id}`;
    // An undo or an edit leaves the ids as they are, and matters only to what counts as a copy.
    const sessions = chain.map(({ id, rewinds, revision }) => (isCompacted ? [id, rewinds, revision] : id));
    const signature = JSON.stringify([key, sessions]);
    let ledger = [kept.get(key), held].find((known) => known?.extend(snapshot, chain, signature));
    if (!ledger) {
      ledger = new Ledger(signature, isCompacted);
      ledger.extend(snapshot, chain, signature);
    }
    kept.delete(key);
    kept.set(key, ledger);
    for (const oldest of kept.keys()) if (kept.size > MOST_LEDGERS) kept.delete(oldest);
    return ledger;
  };
}
