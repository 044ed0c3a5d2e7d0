import type { Session } from '@turntail/core';
import type { OpenAccount } from '@turntail/core/internal';
import type { Ledger } from './ledger.ts';

/** One session, and its requests once they have been asked for. One is kept for each session, so it has only what sums need. */
export interface Account
  extends Pick<Session, 'provider' | 'id' | 'cwd' | 'parent'>,
    Pick<OpenAccount, 'author' | 'lacksDirectory'> {
  /** The other ids that it has had. */
  otherIds?: string[];
  /** When it began, in epoch milliseconds. */
  createdAt: number;
  /** When its first file was made. A fork may have its source's `createdAt`, but not this. */
  bornAt: number;
  /** The whole session, if it is one that a listing cannot describe. */
  unlisted?: Session;
  isFromEntries: boolean;
  ledger?: Ledger;
}

/** The account of a session whose requests have not been read. */
export function accountOf(opened: OpenAccount, bornAt: number, isFromEntries: boolean): Account {
  const { session, author, lacksDirectory, isUnlisted } = opened;
  const { provider, id, resumeId, cwd, parent } = session;
  const otherIds = [resumeId ?? [], opened.otherIds ?? []].flat();
  return {
    provider,
    id,
    cwd,
    parent,
    author,
    lacksDirectory,
    otherIds: otherIds.length > 0 ? otherIds : undefined,
    createdAt: Date.parse(session.createdAt ?? '') || bornAt,
    bornAt,
    unlisted: isUnlisted ? session : undefined,
    isFromEntries,
    ledger: undefined,
  };
}
