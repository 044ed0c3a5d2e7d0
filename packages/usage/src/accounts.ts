// What is known of one reader's sessions. It is kept between calls, so that a later one reads only the files that changed.
import { type Abortable, HistoryError, type Session, type SessionRef } from '@turntail/core';
import { type ListedAccount, type OpenAccount, pause, retryWhenBusy, type Source } from '@turntail/core/internal';
import { mayHavePendingCommit, StatSnapshot } from '@turntail/core/jsonl';
import type { Scan } from '@turntail/core/provider';
import { requestsFromEntries } from './from-entries.ts';
import { Ledger, type ReadRequests } from './ledger.ts';

/** One session, and its requests once they have been asked for. */
export interface Account extends Omit<OpenAccount, 'spend'> {
  /** When its first file was made, in epoch milliseconds. A fork may have its source's `createdAt`, but not this. */
  bornAt: number;
  isFromEntries: boolean;
  ledger?: Ledger;
}

/** An account, with the files that it was read from. Without an account, the listing proved to be no session. */
interface Known {
  account?: Account;
  writtenAt: number;
  files: StatSnapshot;
}

/** An account whose requests have not been read yet. */
interface Opened {
  account: Account;
  read: ReadRequests;
}

const bySource = new WeakMap<Source, Accounts>();

/** The accounts of one reader. They last as long as it does. */
export class Accounts {
  readonly source: Source;
  readonly #known = new Map<string, Known>();
  #loading?: Promise<unknown>;

  static of(source: Source): Accounts {
    const accounts = bySource.get(source) ?? new Accounts(source);
    bySource.set(source, accounts);
    return accounts;
  }

  private constructor(source: Source) {
    this.source = source;
  }

  /** Finds every session, and forgets those that have gone. */
  async list(scan: Scan): Promise<Map<string, ListedAccount>> {
    const listed = new Map<string, ListedAccount>();
    try {
      for await (const each of this.source.accounts?.(scan) ?? fromListing(this.source, scan))
        listed.set(each.key, each);
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      scan.report(error);
    }
    for (const key of this.#known.keys()) if (!listed.has(key)) this.#known.delete(key);
    return listed;
  }

  /** A listed session's account as of now. It has a ledger if `wantsLedger` says so, or if it had one already. */
  async load(
    listed: ListedAccount,
    wantsLedger: (account: Account) => boolean,
    { signal }: Abortable,
  ): Promise<Account | undefined> {
    // Calls at the same time take turns, so that each finds what the others have read.
    while (this.#loading) await this.#loading;
    const known = this.#known.get(listed.key);
    if (known?.writtenAt === listed.writtenAt && !known.files.hasChanged()) {
      const { account } = known;
      if (!account || account.ledger || !wantsLedger(account)) return account;
    }

    const reading = retryWhenBusy(() => this.#read(listed, wantsLedger, { signal }));
    const release = () => {
      this.#loading = undefined;
    };
    this.#loading = reading.then(release, release);
    return reading;
  }

  /** The account of a session that need not be listed, such as one outside the store. It is not kept. */
  async loadOne(ref: SessionRef, session: Session, call: Abortable): Promise<Account> {
    return withLedger(await this.#openInFull(ref, { session }, new StatSnapshot(), call));
  }

  async #read(listed: ListedAccount, wantsLedger: (account: Account) => boolean, call: Abortable) {
    await pause(call.signal);
    const files = new StatSnapshot();
    const opened = await this.#open(listed, files, call);
    const account = opened && wantsLedger(opened.account) ? await withLedger(opened) : opened?.account;
    this.#known.set(listed.key, { account, writtenAt: listed.writtenAt, files });
    return account;
  }

  async #open(listed: ListedAccount, files: StatSnapshot, call: Abortable): Promise<Opened | undefined> {
    const quick = await listed.open?.((path) => files.add(path), call);
    if (quick?.spend) {
      const { spend, ...facts } = quick;
      return {
        account: { ...facts, bornAt: birthOf(files), isFromEntries: false },
        read: (visit) => spend(visit, call),
      };
    }
    if (listed.open && !quick) return undefined;

    const described = await listed.describe(call);
    if (described) return this.#openInFull({ id: described.session.id }, described, files, call);
    // Nothing says which files that depended on.
    if (!listed.open) files.invalidate();
    return undefined;
  }

  async #openInFull(ref: SessionRef, facts: OpenAccount, files: StatSnapshot, call: Abortable): Promise<Opened> {
    const opened = await this.source.open(ref, call);
    for (const path of opened.paths) files.add(path);
    if ([...files.statuses.values()].some(({ stats }) => mayHavePendingCommit(stats))) files.invalidate();
    const { spend } = opened;
    return {
      account: { ...facts, bornAt: birthOf(files), isFromEntries: !spend },
      read: spend ? (visit) => spend(visit, call) : requestsFromEntries(opened, facts.session, call),
    };
  }
}

async function withLedger({ account, read }: Opened): Promise<Account> {
  return { ...account, ledger: await Ledger.read(read, Date.parse(account.session.updatedAt)) };
}

function birthOf(files: StatSnapshot): number {
  const [first] = files.statuses.values();
  return first?.stats?.birthtimeMs ?? 0;
}

/** For a reader from a release that has no `accounts`. */
async function* fromListing(source: Source, scan: Scan): AsyncGenerator<ListedAccount> {
  for await (const { key, root, session, author } of source.list({ subagents: true }, scan)) {
    yield { key: key[2], root, writtenAt: key[0], describe: async () => ({ session, author }) };
  }
}
