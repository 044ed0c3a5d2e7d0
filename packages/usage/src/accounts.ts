// What is known of one reader's sessions. It is kept between calls, so that a later one reads only the files that changed.
import { type Abortable, HistoryError, type Session, type SessionRef } from '@turntail/core';
import {
  type AccountOptions,
  type ListedAccount,
  type OpenAccount,
  pause,
  retryWhenBusy,
  type Source,
} from '@turntail/core/internal';
import type { Scan } from '@turntail/core/provider';
import { type Account, accountOf } from './account.ts';
import { requestsFromEntries } from './from-entries.ts';
import { Ledger, type ReadRequests } from './ledger.ts';
import { ReadFiles } from './read-files.ts';

/** An account, with the files that it was read from. Without an account, the listing proved to be no session. */
interface Known {
  account?: Account;
  writtenAt: number;
  files: ReadFiles;
}

/** An account whose requests have not been read yet. */
interface Opened {
  account: Account;
  read: ReadRequests;
  /** The time of the requests that have none, as ISO 8601. */
  updatedAt: string;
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
    const add = (each: ListedAccount) => listed.has(each.key) || listed.set(each.key, each);
    try {
      if (this.source.accounts) for (const each of await this.source.accounts(scan)) add(each);
      else for await (const each of fromListing(this.source, scan)) add(each);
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
    call: AccountOptions,
  ): Promise<Account | undefined> {
    // Calls at the same time take turns, so that each finds what the others have read.
    while (this.#loading) await this.#loading;
    const known = this.#known.get(listed.key);
    const unchanged = known?.writtenAt === listed.writtenAt && !known.files.hasChanged(listed) ? known : undefined;
    const account = unchanged?.account;
    const isEnough = (head: Account) =>
      !(call.needsDirectory && head.lacksDirectory) && (head.ledger || !wantsLedger(head));
    if (unchanged && (!account || isEnough(account))) return account;

    const reading = retryWhenBusy(() => this.#read(listed, unchanged, wantsLedger, call));
    const release = () => {
      this.#loading = undefined;
    };
    this.#loading = reading.then(release, release);
    return reading;
  }

  /** The account of a session that need not be listed, such as one outside the store. It is not kept. */
  async loadOne(ref: SessionRef, session: Session, call: Abortable): Promise<Account> {
    return withLedger(await this.#openInFull(ref, { session }, new ReadFiles(), call));
  }

  /** `unchanged` is what is known of a session that needs more to be read. */
  async #read(
    listed: ListedAccount,
    unchanged: Known | undefined,
    wantsLedger: (account: Account) => boolean,
    call: AccountOptions,
  ): Promise<Account | undefined> {
    await pause(call.signal);
    const files = new ReadFiles();
    const opened = await this.#open(listed, files, call);
    if (opened && unchanged?.account?.ledger) {
      unchanged.account = { ...opened.account, ledger: unchanged.account.ledger };
      return unchanged.account;
    }
    const account = opened && wantsLedger(opened.account) ? await withLedger(opened) : opened?.account;
    this.#known.set(listed.key, { account, writtenAt: listed.writtenAt, files });
    return account;
  }

  async #open(listed: ListedAccount, files: ReadFiles, call: AccountOptions): Promise<Opened | undefined> {
    const quick = await listed.open?.((path) => files.add(path), call);
    if (quick?.spend) {
      const { spend, session } = quick;
      const account = accountOf(quick, files.bornAt, false);
      return { account, read: (visit) => spend(visit, call), updatedAt: session.updatedAt };
    }
    if (listed.open && !quick) return undefined;

    const described = await listed.describe(call);
    if (described) return this.#openInFull({ id: described.session.id }, described, files, call);
    // Nothing says which files that depended on.
    if (!listed.open) files.invalidate();
    return undefined;
  }

  async #openInFull(ref: SessionRef, facts: OpenAccount, files: ReadFiles, call: Abortable): Promise<Opened> {
    const opened = await this.source.open(ref, call);
    for (const path of opened.paths) files.add(path, true);
    const { spend } = opened;
    return {
      account: accountOf(facts, files.bornAt, !spend),
      updatedAt: facts.session.updatedAt,
      read: spend ? (visit) => spend(visit, call) : requestsFromEntries(opened, facts.session, call),
    };
  }
}

async function withLedger({ account, read, updatedAt }: Opened): Promise<Account> {
  return { ...account, ledger: await Ledger.read(read, Date.parse(updatedAt)) };
}

/** For a reader from a release that has no `accounts`. */
async function* fromListing(source: Source, scan: Scan): AsyncGenerator<ListedAccount> {
  for await (const { key, root, session, author } of source.list({ subagents: true }, scan)) {
    yield { key: key[2], root, writtenAt: key[0], describe: async () => ({ session, author }) };
  }
}
