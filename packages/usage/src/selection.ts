// Which sessions a call counts, and which others it must read to tell their own requests from copies.
import { type Abortable, HistoryError, type Session } from '@turntail/core';
import {
  belongsToAnother,
  createScan,
  type FoundSession,
  type ListedAccount,
  type Source,
} from '@turntail/core/internal';
import { defined, inDirectory, isoTime } from '@turntail/core/provider';
import type { Account } from './account.ts';
import { Accounts } from './accounts.ts';
import type { Spending, SpendOptions } from './api.ts';
import type { Period } from './calendar.ts';

const MAX_PROBLEMS = 20;

/** What a call asks for. */
export interface Scope extends Pick<SpendOptions, 'cwd' | 'descendants' | 'filter' | 'signal'> {
  period: Period;
  /** Whether the result depends on the sessions' directories. */
  needsDirectory: boolean;
  /** The one session that is wanted. */
  named?: FoundSession;
  /** Every reader of the call. Some may share a root. */
  sources: readonly Source[];
}

/** A session that counts. */
export interface Counted {
  account: Account;
  /** The id of the session whose row it is part of: for a subagent, the top-level one that launched it. */
  owner: string;
}

const [always, never] = [() => true, () => false];

/** One call's look at one reader's store. */
export class Selection {
  readonly problems: Spending['problems'] = [];
  readonly #accounts: Accounts;
  readonly #scope: Scope;
  readonly #listed: Map<string, ListedAccount>;
  /** What this call has loaded, by its listing's key. */
  readonly #loaded = new Map<string, Account | undefined>();
  /** The same, by every id that a session has had. */
  readonly #byId = new Map<string, Account>();
  #named?: Account;
  /** The sessions that were written recently enough to count. */
  readonly candidates: ListedAccount[];

  /** Lists a reader's sessions, and reads none of them. */
  static async of(source: Source, scope: Scope): Promise<Selection> {
    const accounts = Accounts.of(source);
    const scan = createScan(scope.signal);
    const selection = new Selection(accounts, scope, await accounts.list(scan));
    for (const problem of scan.problems) selection.#report(problem);
    return selection;
  }

  private constructor(accounts: Accounts, scope: Scope, listed: Map<string, ListedAccount>) {
    this.#accounts = accounts;
    this.#scope = scope;
    this.#listed = listed;
    const { period, named } = scope;
    // A subagent is no older than the session that launched it.
    const { createdAt = '', updatedAt = '' } = named?.session ?? {};
    const since = Math.max(period.from, Math.min(Date.parse(createdAt), Date.parse(updatedAt)) || -Infinity);
    this.candidates = [...listed.values()].filter(({ writtenAt }) => writtenAt >= since);
  }

  get source(): Source {
    return this.#accounts.source;
  }

  /** Every account that has been read: those that count, and those that only show what is a copy. */
  get accounts(): Account[] {
    const others = [...this.#loaded.values()].filter((account) => account?.ledger && !this.#isNamed(account));
    return [this.#named, ...others].filter((account) => account !== undefined);
  }

  /** Reads the sessions that count. `onSession` is called for each candidate. */
  async read(onSession: () => void): Promise<Counted[]> {
    const { named } = this.#scope;
    const counted: Counted[] = [];
    if (named) counted.push(...(await this.#readNamed(named)));

    const isInDirectory = (account: Account) => this.#isInDirectory(account);
    const found: [ListedAccount, Account][] = [];
    for (const listed of this.candidates) {
      const account = await this.#load(listed, named ? never : isInDirectory, true);
      if (account && isInDirectory(account) && !this.#isNamed(account)) found.push([listed, account]);
      onSession();
    }
    for (const [listed, head] of found) {
      const lineage = head.parent ? await this.#lineageOf(head) : [head.id];
      if (named && !lineage.includes(named.session.id)) continue;
      const account = head.ledger ? head : await this.#load(listed, always, true);
      if (!account || (this.#scope.filter && !(await this.#isAllowed(listed, account)))) continue;
      counted.push({ account, owner: named?.session.id ?? lineage.at(-1) ?? account.id });
    }
    await this.#readSources(counted.map(({ account }) => account));
    return counted;
  }

  /** For a store that holds no counts: whether any of its sessions would have counted. */
  async hasSessions(): Promise<boolean> {
    const { named, filter = always } = this.#scope;
    if (named) return filter(named.session);
    for (const listed of this.candidates) {
      const session = await this.#describe(listed);
      if (session && this.#isInDirectory(session) && (await filter(session))) return true;
    }
    return false;
  }

  /** The named session is opened by its reference, since a path may lead outside the store. */
  async #readNamed({ ref, session }: FoundSession): Promise<Counted[]> {
    const { filter = always, signal } = this.#scope;
    const account = await this.#accounts.loadOne(ref, session, { signal });
    this.#named = account;
    this.#byId.set(session.id, account);
    return this.#isInDirectory(session) && (await filter(session)) ? [{ account, owner: session.id }] : [];
  }

  /**
   * Reads the sessions that the counted ones may have copied from: those that they name and, since not every copy is
   * marked, any that is as old as one of them and was still being written at the time of one of its requests.
   */
  async #readSources(counted: Account[]): Promise<void> {
    const { period } = this.#scope;
    const named = new Set(counted.flatMap(sourcesOf));
    // A set's iterator also reaches what is added meanwhile: the sources of a fork's source.
    for (const id of named) {
      const listed = this.#listed.get(id);
      const source = listed && (await this.#load(listed, always));
      for (const other of source ? sourcesOf(source) : []) named.add(other);
    }

    const unread = [...this.#listed.values()].filter(({ key }) => !this.#loaded.get(key)?.ledger);
    if (unread.length === 0) return;
    const spans = counted.map((account) => ({ createdAt: account.createdAt, since: firstTime(account, period) }));
    for (const listed of unread) {
      const overlapping = listed.writtenAt < period.from ? [] : spans.filter(({ since }) => since <= listed.writtenAt);
      const isAsOld = (other: Account) =>
        !this.#isNamed(other) && overlapping.some(({ createdAt }) => other.createdAt <= createdAt);
      if (overlapping.length > 0) await this.#load(listed, isAsOld);
    }
  }

  /** The ids of a session and of those that launched it, the top-level one last. */
  async #lineageOf(account: Account): Promise<string[]> {
    const ids = [account.id];
    for (let { parent } = account; parent !== undefined; ) {
      const listed = this.#listed.get(parent);
      if (listed && !this.#byId.has(parent)) await this.#load(listed, never);
      const launcher: Account | undefined = this.#byId.get(parent);
      if (!launcher || ids.includes(launcher.id)) break;
      ids.push(launcher.id);
      parent = launcher.parent;
    }
    return ids;
  }

  /** A session that cannot be read has no account. That is a problem only if it `mayCount`. */
  async #load(listed: ListedAccount, wantsLedger: (account: Account) => boolean, mayCount = false) {
    const { key, root } = listed;
    const loaded = this.#loaded.get(key);
    if (this.#loaded.has(key) && (!loaded || loaded.ledger || !wantsLedger(loaded))) return loaded;

    const isOurs = (head: Account) =>
      !belongsToAnother({ session: head, author: head.author, root }, this.#scope.sources);
    const { needsDirectory, signal } = this.#scope;
    try {
      const account = await this.#accounts.load(listed, (head) => isOurs(head) && wantsLedger(head), {
        needsDirectory,
        signal,
      });
      return this.#remember(key, account && isOurs(account) ? account : undefined);
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      if (mayCount && error.code !== 'not_found') await this.#reportSession(listed, error, loaded);
      return this.#remember(key, undefined);
    }
  }

  #remember(key: string, account: Account | undefined): Account | undefined {
    this.#loaded.set(key, account);
    if (!account) return undefined;
    for (const id of [account.id, ...(account.otherIds ?? [])]) this.#byId.set(id, account);
    return account;
  }

  #isNamed({ id }: Account): boolean {
    return id === this.#scope.named?.session.id;
  }

  #isInDirectory(session: Pick<Session, 'cwd'>): boolean {
    const { cwd, descendants } = this.#scope;
    return cwd === undefined || inDirectory(session.cwd, cwd, descendants);
  }

  /** A host's rule gets the session as a listing shows it now. It is not asked about one with nothing to count. */
  async #isAllowed(listed: ListedAccount, account: Account): Promise<boolean> {
    if (firstTime(account, this.#scope.period) === Infinity) return false;
    const session = account.unlisted ?? (await this.#describe(listed));
    return session !== undefined && (await this.#scope.filter?.(session)) === true;
  }

  async #describe(listed: ListedAccount): Promise<Session | undefined> {
    const call: Abortable = { signal: this.#scope.signal };
    try {
      return (await listed.describe(call))?.session;
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      if (error.code !== 'not_found') await this.#reportSession(listed, error);
      return undefined;
    }
  }

  /** Whose subagent an unreadable session is cannot be told, so it is no problem of a named session. */
  async #reportSession({ key, writtenAt }: ListedAccount, error: HistoryError, head?: Account): Promise<void> {
    const { named, filter = always } = this.#scope;
    if (named && !head) return;
    const { provider } = this.source;
    const session = { provider, id: key, updatedAt: isoTime(writtenAt) ?? '', problem: error.code };
    if (await filter(session)) this.#report(error, key);
  }

  #report({ code, message }: HistoryError, session?: string): void {
    const { provider } = this.source;
    if (this.problems.length < MAX_PROBLEMS) this.problems.push(defined({ provider, session, code, message }));
  }
}

const sourcesOf = ({ ledger }: Account): string[] => ledger?.kinds.flatMap(({ copiedFrom }) => copiedFrom ?? []) ?? [];

/** The time of an account's first request in a period, or `Infinity`. */
function firstTime({ ledger }: Account, { from, to }: Period): number {
  if (!ledger || ledger.lastAt < from || ledger.firstAt >= to) return Infinity;
  if (ledger.firstAt >= from) return ledger.firstAt;
  let first = Infinity;
  ledger.forEach(({ at }) => {
    if (at >= from && at < to && at < first) first = at;
  });
  return first;
}
