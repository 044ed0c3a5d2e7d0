// A store as `spend` sees it. Adding up needs every session but no title or order, and those are most of a listing's cost.
import { toSession } from '../clip/session.ts';
import { HistoryError } from '../model/errors.ts';
import type { Abortable, Redact } from '../model/options.ts';
import type { Session } from '../model/session.ts';
import type { Description } from '../provider/draft.ts';
import { createScan, type Scan } from '../provider/scan.ts';
import type { Listing, Store } from '../provider/store.ts';
import { billedReader, type ReadBilled } from './billed.ts';

/** A session that has been found but not read. */
export interface ListedAccount extends Pick<Listing, 'key' | 'root' | 'path' | 'stats'> {
  /** When it was last written, in epoch milliseconds. None of its requests is later. */
  writtenAt: number;
  /** The session as a listing shows it. Undefined if a listing leaves it out. */
  describe(options?: Abortable): Promise<({ session: Session } & Pick<Description, 'author'>) | undefined>;
  /** From the providers that have the shortcut `Listing.account`. */
  open?(watch: (path: string) => void, options?: AccountOptions): Promise<OpenAccount | undefined>;
}

/** What is wanted of an account. */
export interface AccountOptions extends Abortable {
  needsDirectory?: boolean;
}

/** A session that is opened only for its billed requests. */
export interface OpenAccount extends Pick<Description, 'author'> {
  /** It may lack a title. */
  session: Session;
  /** Set if the directory was not needed, and the session may have moved from the one that it names. */
  lacksDirectory?: boolean;
  isUnlisted?: boolean;
  otherIds?: string[];
  /** Absent if the provider supplies no billed requests. */
  spend?: ReadBilled;
}

/** Implements `Source.accounts`. */
export async function accountsOf(
  provider: string,
  store: Store,
  scan: Scan,
  redact: Redact | undefined,
): Promise<ListedAccount[]> {
  const reader = { provider, redact };
  const listings = await (store.allListings?.(scan) ?? listOneByOne(store, scan));
  return listings.map((listing) => new (listing.account ? QuickAccount : DescribedAccount)(reader, listing));
}

/** A failure is reported, and what was found before it still counts. */
async function listOneByOne(store: Store, scan: Scan): Promise<Listing[]> {
  const listings: Listing[] = [];
  try {
    for await (const listing of store.list({ subagents: true }, scan)) listings.push(listing);
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    scan.report(error);
  }
  return listings;
}

/** These are classes so that the thousands of one store share their methods. */
class DescribedAccount implements ListedAccount {
  protected readonly reader: { provider: string; redact?: Redact };
  protected readonly listing: Listing;

  constructor(reader: { provider: string; redact?: Redact }, listing: Listing) {
    this.reader = reader;
    this.listing = listing;
  }

  get key(): string {
    return this.listing.key;
  }

  get root(): string | undefined {
    return this.listing.root;
  }

  get path(): string | undefined {
    return this.listing.path;
  }

  get stats(): Listing['stats'] {
    return this.listing.stats;
  }

  get writtenAt(): number {
    return this.listing.writtenAt ?? this.listing.updatedAt;
  }

  async describe({ signal }: Abortable = {}) {
    const { provider, redact } = this.reader;
    const description = await this.listing.describe(createScan(signal));
    return description && { session: toSession(provider, description, redact), author: description.author };
  }
}

class QuickAccount extends DescribedAccount {
  async open(watch: (path: string) => void, options: AccountOptions = {}): Promise<OpenAccount | undefined> {
    const { provider, redact } = this.reader;
    const scan = createScan(options.signal);
    const account = await this.listing.account?.(scan, watch);
    if (!account) return undefined;
    const { description, otherIds } = account;
    const cwd = options.needsDirectory ? await account.findDirectory?.(scan) : undefined;
    return {
      session: toSession(provider, cwd ? { ...description, cwd } : description, redact),
      author: description.author,
      lacksDirectory: account.findDirectory && !options.needsDirectory,
      isUnlisted: description.unlisted,
      otherIds,
      spend: billedReader(account, redact),
    };
  }
}
