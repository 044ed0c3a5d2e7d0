import { HistoryError } from '@turntail/core';
import { assemble, quote, type Scan, type Settings, type Transcript } from '@turntail/core/provider';
import { type Database, readBatches, type Snapshot, watchSession } from '@turntail/sqlite';
import { parts, type ShownRow } from './entries.ts';
import { highestId, type Ledger, type Ledgers, MOST_CHECKED_ROWS } from './ledger.ts';
import type { Chain } from './lineage.ts';
import { queriesFor, schemaVersionOf } from './queries.ts';
import { MessageRow } from './records.ts';
import { describe, findChain } from './sessions.ts';
import { watched } from './watched.ts';

/** What the transcripts of one reader share. */
export interface Shared {
  settings: Settings;
  ledgers: Ledgers;
}

/** The conversation that has a session with this id, if the database holds one. */
export async function openTranscript(
  database: Database,
  anyId: string,
  { settings, ledgers }: Shared,
  scan: Scan,
): Promise<Transcript | undefined> {
  const opened = await database.read(scan, (snapshot) => findChain(snapshot, anyId));
  if (!opened) return undefined;
  const [{ id }] = opened;
  /** Held here too, since more sessions may be followed than the reader keeps ledgers for. */
  let held: Ledger | undefined;
  let known: unknown[] = [];

  const chainIn = (snapshot: Snapshot): Chain => findChain(snapshot, id) ?? gone(id);
  const ledgerIn = (snapshot: Snapshot, chain = chainIn(snapshot)): Ledger | undefined => {
    held = ledgers(snapshot, chain, held);
    return held;
  };

  /**
   * What a walk needs, as of one moment: a compaction after it adds only rows above `highest`.
   * It `isReady` unless finding the copies would mean reading more than `most` rows.
   */
  async function prepare(scan: Scan, most?: number) {
    const prepared = await database.read(scan, (snapshot) => {
      const chain = chainIn(snapshot);
      const ledger = ledgerIn(snapshot, chain);
      const isReady =
        !ledger?.copies || (ledger.reach(snapshot, -Infinity, most) && ledger.unkeyed <= (most ?? Infinity));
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

  const watch = await watchSession(database, watched(id, ledgerIn), scan);
  if (!watch) return undefined;
  return {
    id,
    paths: watch.paths,
    seal: watch.seal,
    describe: (scan) => database.read(scan, (snapshot) => describe(snapshot, chainIn(snapshot))),
    walk: (scan, from) =>
      assemble(parts(rowsBelow(from?.at ?? Infinity, scan), scan), settings, scan, from !== undefined),
    async refresh(scan, floor) {
      const change = await watch.refresh(scan, floor);
      if (change?.type !== 'edited') return change;
      const { chain, ledger, isReady } = await prepare(scan, MOST_CHECKED_ROWS);
      if (!isReady) return { type: 'rewritten' };
      // Stamps show neither a late build's rewrite that keeps a row's size, nor that a row has proved to be a copy.
      const { copies } = ledger ?? {};
      const before = known;
      known = [chain.at(-1)?.revision, copies, copies?.dropped.size, copies?.carriers.size];
      return known.every((fact, index) => fact === before[index]) ? change : { type: 'edited', at: -Infinity };
    },
  };
}

function gone(id: string): never {
  throw new HistoryError('not_found', `Hermes session ${quote(id)} was deleted. List the sessions again.`);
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
