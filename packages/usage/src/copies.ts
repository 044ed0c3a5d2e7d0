// Which session made a request that several of them hold.
import type { Account } from './accounts.ts';

/** One session's record of a request. */
interface Claim {
  account: Account;
  isMarkedAsCopy: boolean;
  output: number;
}

/** When a session began, in epoch milliseconds. */
export const creationOf = ({ session, bornAt }: Account): number => Date.parse(session.createdAt ?? '') || bornAt;

/** For each key that more than one of these accounts has, the one whose request it is. */
export function makersOf(accounts: readonly Account[]): Map<number, Claim> {
  const shared = sharedKeys(accounts);
  const makers = new Map<number, Claim>();
  if (shared.size === 0) return makers;

  for (const account of accounts.toSorted(oldestFirst)) {
    const { ledger } = account;
    ledger?.keys.forEach((key, index) => {
      if (!shared.has(key)) return;
      const isMarkedAsCopy = ledger.kind(index).copiedFrom !== undefined;
      const claim = { account, isMarkedAsCopy, output: ledger.usage(index)?.output ?? -1 };
      const older = makers.get(key);
      if (!older || isStronger(claim, older)) makers.set(key, claim);
    });
  }
  return makers;
}

/** A copy that was taken while the response was still coming has less of its output. */
const isStronger = (claim: Claim, other: Claim): boolean =>
  claim.output === other.output ? other.isMarkedAsCopy && !claim.isMarkedAsCopy : claim.output > other.output;

const oldestFirst = (a: Account, b: Account): number =>
  Number(a.isUnlisted ?? false) - Number(b.isUnlisted ?? false) ||
  creationOf(a) - creationOf(b) ||
  a.bornAt - b.bornAt ||
  (a.session.id < b.session.id ? -1 : 1);

/** Sorting finds them in a fraction of the memory that a set of all keys would take. */
function sharedKeys(accounts: readonly Account[]): Set<number> {
  const lists = accounts.flatMap(({ ledger }) => (ledger ? [ledger.keys] : []));
  const all = new Float64Array(lists.reduce((count, keys) => count + keys.length, 0));
  let end = 0;
  for (const keys of lists) {
    all.set(keys, end);
    end += keys.length;
  }
  all.sort();
  const shared = new Set<number>();
  for (let index = 1; index < all.length; index++) if (all[index] === all[index - 1]) shared.add(all[index] ?? 0);
  return shared;
}
