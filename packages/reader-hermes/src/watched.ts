import { type Snapshot, type Stamp, selectStamps, type Watched } from '@turntail/sqlite';
import { highestId, type Ledger } from './ledger.ts';
import { queriesFor } from './queries.ts';
import { findChain } from './sessions.ts';

const MOST_WATCHED_ROWS = 32_768;

/** How one conversation is watched: by its sessions' own rows, which count its messages, undos and revisions. */
export function watched(id: string, ledgerIn: (snapshot: Snapshot) => Ledger | undefined): Watched {
  let [highest, unexplained] = [-Infinity, 0];
  return {
    mostRows: MOST_WATCHED_ROWS,
    state(snapshot) {
      const chain = findChain(snapshot, id);
      if (!chain) return undefined;
      // Only late builds count their edits. With the others, a commit that adds no row anywhere may have been one.
      const before = highest;
      highest = highestId(snapshot);
      if (chain[0].revision === undefined && highest <= before) unexplained++;
      return { token: JSON.stringify([chain, unexplained]) };
    },
    stamps(snapshot, floor) {
      const { isOrdered, stampsFrom } = queriesFor(snapshot);
      if (isOrdered && findChain(snapshot, id)?.length === 1) return selectStamps(snapshot, stampsFrom, id, floor);
      return stampsOf(snapshot, ledgerIn(snapshot)?.below(Infinity) ?? [], floor);
    },
  };
}

function* stampsOf(snapshot: Snapshot, ids: Iterable<number>, floor: number): Generator<Stamp> {
  for (const at of ids) {
    if (at < floor) return;
    yield { at, stamp: Object.values(snapshot.row(queriesFor(snapshot).stamp, at) ?? {}).join(' ') };
  }
}
