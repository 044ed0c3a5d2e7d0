// Which session made a request that several of them hold.
import type { Account } from './account.ts';
import { repeatedKeys } from './keys.ts';

/** One session's record of a request. */
interface Claim {
  account: Account;
  isMarkedAsCopy: boolean;
  output: number;
}

/** For each of these accounts that holds requests which another of them made, the keys of those. */
export function copiesAmong(accounts: readonly Account[]): Map<Account, Set<number>> {
  const shared = repeatedKeys(accounts.flatMap(({ ledger }) => ledger ?? []));
  const copies = new Map<Account, Set<number>>();
  if (shared.size === 0) return copies;

  const makers = new Map<number, Claim>();
  const sharing = accounts.filter(({ ledger }) => ledger?.keys.some((key) => shared.has(key)));
  for (const account of sharing.sort(oldestFirst)) {
    account.ledger?.forEach(({ key, kind, usage }) => {
      if (!shared.has(key)) return;
      const claim = { account, isMarkedAsCopy: kind.copiedFrom !== undefined, output: usage?.output ?? -1 };
      const older = makers.get(key);
      const wins = !older || isStronger(claim, older);
      if (wins) makers.set(key, claim);
      const copier = wins ? older?.account : account;
      if (copier) copies.set(copier, (copies.get(copier) ?? new Set<number>()).add(key));
    });
  }
  return copies;
}

/** A copy that was taken while the response was still coming has less of its output. */
const isStronger = (claim: Claim, other: Claim): boolean =>
  claim.output === other.output ? other.isMarkedAsCopy && !claim.isMarkedAsCopy : claim.output > other.output;

const oldestFirst = (a: Account, b: Account): number =>
  Number(Boolean(a.unlisted)) - Number(Boolean(b.unlisted)) ||
  a.createdAt - b.createdAt ||
  a.bornAt - b.bornAt ||
  (a.id < b.id ? -1 : 1);
