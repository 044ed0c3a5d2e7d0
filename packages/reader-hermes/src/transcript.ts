import type { Scan } from '@turntail/core/provider';
import {
  readBatches,
  type SessionQueries,
  type SessionSource,
  type Snapshot,
  type Stamp,
  selectStamps,
} from '@turntail/sqlite';
import { parts, type ShownRow } from './entries.ts';
import { highestId, type Ledger, type Ledgers, MAX_CHECKED_ROWS } from './ledger.ts';
import { currentPlan } from './plan.ts';
import { queriesFor, schemaVersionOf } from './queries.ts';
import { MessageRow } from './records.ts';
import { type Conversation, countChildren, delegatesBetween } from './sessions.ts';
import { totalsOf } from './spend.ts';
import { awaitsApproval } from './tools.ts';

/** How one conversation is read and followed. */
export function conversationQueries(
  { id, database, settings, session }: SessionSource<Conversation>,
  ledgers: Ledgers,
): SessionQueries<Conversation> {
  /** Held here too, since more sessions may be followed than the reader keeps ledgers for. */
  let held: Ledger | undefined;
  let known: unknown[] = [];
  let lastHighest = -Infinity;
  let unexplainedCommits = 0;

  const ledgerIn = (snapshot: Snapshot, chain = session(snapshot).chain): Ledger | undefined => {
    held = ledgers(snapshot, chain, held);
    return held;
  };

  /**
   * What a walk needs, as of one moment: a compaction after it adds only rows above `highest`.
   * It `isReady` unless finding the copies would mean reading more than `maxRows` rows.
   */
  async function prepare(scan: Scan, maxRows?: number) {
    const prepared = await database.read(scan, (snapshot) => {
      const { chain } = session(snapshot);
      const ledger = ledgerIn(snapshot, chain);
      const isReady =
        !ledger?.copies || (ledger.reach(snapshot, -Infinity, maxRows) && ledger.unkeyed <= (maxRows ?? Infinity));
      scan.observe?.({ version: schemaVersionOf(snapshot) });
      return { chain, ledger, isReady, highest: highestId(snapshot) };
    });
    if (prepared.isReady) await prepared.ledger?.findCopies(database, settings.bounds, scan);
    return prepared;
  }

  async function* rowsBelow(limit: number, scan: Scan): AsyncGenerator<ShownRow> {
    const { ledger, highest } = await prepare(scan);
    const wholeMessage = settings.reasoning ? 'reasonedMessage' : 'message';
    const { dropped, carriers } = ledger?.copies ?? {};
    const found = readBatches<{ at: number; row?: MessageRow }>(database, scan, function* (snapshot, last) {
      const query = queriesFor(snapshot)[scan.wants === 'text' ? 'textMessage' : wholeMessage];
      const below = last?.at ?? Math.min(limit, highest + 1);
      for (const at of ledger?.below(snapshot, below) ?? idsBelow(snapshot, id, below)) {
        const row = dropped?.has(at) ? undefined : snapshot.row(query, at);
        yield { at, row: row && !row.oversized ? MessageRow.safeParse(row).data : undefined };
      }
    });
    for await (const { at, row } of found) if (row) yield { ...row, carriesCopy: carriers?.has(at) ?? false };
  }

  return {
    parts: (scan, from) =>
      parts(rowsBelow(from.at, scan), scan, (start, end) =>
        database.read(scan, (snapshot) => delegatesBetween(snapshot, session(snapshot).chain, start, end)),
      ),
    async findPlan(scan) {
      const { ledger } = await prepare(scan);
      return database.read(scan, (snapshot) => currentPlan(snapshot, id, ledger));
    },
    async approval(scan) {
      for await (const { id, role, content = '' } of rowsBelow(Infinity, scan)) {
        if (role !== 'tool') break;
        if (awaitsApproval(content)) return { id: String(id) };
      }
      return undefined;
    },
    maxRows: MAX_CHECKED_ROWS,
    watermark: highestId,
    async *spend(scan) {
      yield* await database.read(scan, (snapshot) => totalsOf(snapshot, session(snapshot).chain));
    },
    state(snapshot, { chain }) {
      // Only late builds count their edits. With the others, a commit that adds no row anywhere may have been one.
      const highest = highestId(snapshot);
      if (chain[0].revision === undefined && highest <= lastHighest) unexplainedCommits++;
      lastHighest = highest;
      return { token: JSON.stringify([chain, unexplainedCommits, countChildren(snapshot, chain)]) };
    },
    stamps(snapshot, floor, ceiling) {
      const { isOrdered, stampsBetween } = queriesFor(snapshot);
      const ledger = isOrdered && session(snapshot).chain.length === 1 ? undefined : ledgerIn(snapshot);
      if (!ledger) return selectStamps(snapshot, stampsBetween, id, floor, ceiling);
      if (!ledger.reach(snapshot, floor, MAX_CHECKED_ROWS)) return undefined;
      return stampsOf(snapshot, ledger.below(snapshot, ceiling + 1, floor));
    },
    async reviseEdit(change, scan) {
      const { chain, ledger, isReady } = await prepare(scan, MAX_CHECKED_ROWS);
      if (!isReady) return { type: 'rewritten' };
      // Stamps miss three changes: a late build's edit that keeps a row's size, a row that has proved to be a copy, and
      // a subagent that has started.
      const children = await database.read(scan, (snapshot) => countChildren(snapshot, chain));
      const { copies } = ledger ?? {};
      const before = known;
      known = [chain.at(-1)?.revision, copies, copies?.dropped.size, copies?.carriers.size, children || undefined];
      return known.every((fact, index) => fact === before[index]) ? change : { type: 'edited', at: -Infinity };
    },
  };
}

function* stampsOf(snapshot: Snapshot, ids: Iterable<number>): Generator<Stamp> {
  const { stamp } = queriesFor(snapshot);
  for (const at of ids) yield { at, stamp: Object.values(snapshot.row(stamp, at) ?? {}).join(' ') };
}

function* idsBelow(snapshot: Snapshot, session: string, limit: number): Generator<number> {
  let previous = limit;
  for (const { id } of snapshot.rows(queriesFor(snapshot).idsBelow, session, limit)) {
    // A damaged index can be out of order, and a walk must end.
    if (typeof id !== 'number' || id >= previous) continue;
    previous = id;
    yield id;
  }
}
