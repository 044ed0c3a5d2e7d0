import type { Page, Session, View } from '@turntail/core';
import type { ResetReason } from '../protocol/update.ts';
import { DeliveredEntries } from './delivered-entries.ts';

/** What a subscriber holds: a log's entries from the index `from` on, as they were after `count` changes. */
export interface Revision {
  log: ViewLog;
  count: number;
  from: number;
}

/** A revision as updates carry it. It is all that is needed to resume, so nothing is kept for a subscriber that has left. */
export const encodeRevision = ({ log, count, from }: Revision): string => `${log.id}.${count}.${from}`;

/** What has been delivered of one view of a session, from one reset to the next. */
export class ViewLog {
  readonly id = crypto.randomUUID();
  readonly delivered: DeliveredEntries;
  /** How many changes it has had. */
  count = 0;
  /** The `branch` of the last page that was read. */
  branch: Page['branch'] = 'verified';
  /** The session as subscribers were last told of it. */
  session: Session;
  /** Set when the log has ended. Its subscribers then get a reset with this reason. */
  endReason?: ResetReason;

  constructor(view: View, session: Session) {
    this.session = session;
    this.delivered = new DeliveredEntries(view);
  }

  /** Reads a revision that a client has sent, which may be any text. Undefined unless it is of this log. */
  decodeRevision(text: string): Revision | undefined {
    const [, id, count, from] = /^([\w-]{36})\.(\d{1,15})\.(-?\d{1,15})$/.exec(text) ?? [];
    return id === this.id ? { log: this, count: Number(count), from: Number(from) } : undefined;
  }
}
