import { type Snapshot, type Stamp, selectStamps, type Watched } from '@turntail/sqlite';
import { highestId, type Ledger, MOST_CHECKED_ROWS } from './ledger.ts';
import { queriesFor } from './queries.ts';
import { findChain } from './sessions.ts';

/** How one conversation is watched: by its sessions' own rows, which count its messages, undos and revisions. */
export function watched(id: string, ledgerIn: (snapshot: Snapshot) => Ledger | undefined): Watched {
  let [highest, unexplained] = [-Infinity, 0];
  return {
    mostRows: MOST_CHECKED_ROWS,
    watermark: highestId,
    state(snapshot) {
      const chain = findChain(snapshot, id);
      if (!chain) return undefined;
      // Only late builds count their edits. With the others, a commit that adds no row anywhere may have been one.
      const before = highest;
      highest = highestId(snapshot);
      if (chain[0].revision === undefined && highest <= before) unexplained++;
      return { token: JSON.stringify([chain, unexplained]) };
    },
    stamps(snapshot, floor, ceiling) {
      const { isOrdered, stampsBetween } = queriesFor(snapshot);
      const ledger = isOrdered && findChain(snapshot, id)?.length === 1 ? undefined : ledgerIn(snapshot);
      if (!ledger) return selectStamps(snapshot, stampsBetween, id, floor, ceiling);
      if (!ledger.reach(snapshot, floor, MOST_CHECKED_ROWS)) return undefined;
      return stampsOf(snapshot, ledger.below(snapshot, ceiling + 1, floor));
    },
  };
}

function* stampsOf(snapshot: Snapshot, ids: Iterable<number>): Generator<Stamp> {
  for (const at of ids) {
    yield { at, stamp: Object.values(snapshot.row(queriesFor(snapshot).stamp, at) ?? {}).join(' ') };
  }
}
