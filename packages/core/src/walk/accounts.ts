// A store as `spend` sees it. Adding up needs every session but no title or order, and those are most of a listing's cost.
import { toSession } from '../clip/session.ts';
import type { Abortable, Redact } from '../model/options.ts';
import type { Session } from '../model/session.ts';
import type { Description } from '../provider/draft.ts';
import { createScan, type Scan } from '../provider/scan.ts';
import type { Listing, Store } from '../provider/store.ts';
import { billedReader, type ReadBilled } from './billed.ts';

/** A session that has been found but not read. */
export interface ListedAccount extends Pick<Listing, 'key' | 'root'> {
  /** When it was last written, in epoch milliseconds. None of its requests is later. */
  writtenAt: number;
  /** The session as a listing shows it. Undefined if a listing leaves it out. */
  describe(options?: Abortable): Promise<({ session: Session } & Pick<Description, 'author'>) | undefined>;
  /** From the providers that have the shortcut `Listing.account`. */
  open?(watch: (path: string) => void, options?: Abortable): Promise<OpenAccount | undefined>;
}

/** A session that is opened only for its billed requests. */
export interface OpenAccount extends Pick<Description, 'author'> {
  /** It may lack a title. */
  session: Session;
  isUnlisted?: boolean;
  otherIds?: string[];
  /** Absent if the provider supplies no billed requests. */
  spend?: ReadBilled;
}

/** Implements `Source.accounts`. */
export async function* accountsOf(
  provider: string,
  store: Store,
  scan: Scan,
  redact: Redact | undefined,
): AsyncGenerator<ListedAccount> {
  const keys = new Set<string>();
  for await (const listing of store.list({ subagents: true }, scan)) {
    const { key, root } = listing;
    if (keys.has(key)) continue;
    keys.add(key);

    const describe: ListedAccount['describe'] = async ({ signal } = {}) => {
      const description = await listing.describe(createScan(signal));
      return description && { session: toSession(provider, description, redact), author: description.author };
    };
    const open: ListedAccount['open'] = async (watch, { signal } = {}) => {
      const account = await listing.account?.(createScan(signal), watch);
      if (!account) return undefined;
      const { description, otherIds } = account;
      const session = toSession(provider, description, redact);
      const spend = billedReader(account, redact);
      return { session, author: description.author, isUnlisted: description.unlisted, otherIds, spend };
    };
    yield { key, root, writtenAt: listing.writtenAt ?? listing.updatedAt, describe, open: listing.account && open };
  }
}
