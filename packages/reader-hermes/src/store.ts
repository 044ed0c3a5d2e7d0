import { HistoryError } from '@turntail/core';
import { quote, type Scan, type Settings, type Store } from '@turntail/core/provider';
import { findInAny, openDatabases, report } from '@turntail/sqlite';
import { keepLedgers } from './ledger.ts';
import { locate } from './locate.ts';
import { listConversations } from './sessions.ts';
import { openTranscript } from './transcript.ts';

/** The conversations of every profile. A profile that cannot be read is reported, and does not hide the others. */
export function connect(settings: Settings): Store {
  const databases = openDatabases(settings);
  const shared = { settings, ledgers: keepLedgers() };
  const profiles = (scan: Scan) => locate(settings.roots, databases.files, scan).map(databases.at);

  return {
    async *list(_filter, scan) {
      for (const database of profiles(scan)) {
        try {
          yield* listConversations(database, scan);
        } catch (error) {
          report(error, scan);
        }
      }
    },
    async open(target, scan) {
      if ('path' in target) {
        throw new HistoryError(
          'invalid_argument',
          `Hermes keeps all its sessions in one database, so ${quote(target.path)} names none. Pass the session's id, with that database's folder in roots.`,
        );
      }
      return findInAny(profiles(scan), scan, (database) => openTranscript(database, target.id, shared, scan));
    },
    close: databases.close,
  };
}
