import { join, parse } from 'node:path';
import { HistoryError } from '@turntail/core';
import { isPlainName, mayExist } from '@turntail/core/jsonl';
import { type Listing, quote, type Settings, type Store } from '@turntail/core/provider';
import { openDatabases } from '@turntail/sqlite';
import { describe, openTranscript, updatedAt } from './conversation.ts';

/** One database for each conversation, named by its id. A `.pb` file is listed, so that a host can say why it is not shown. */
export function connect(settings: Settings): Store {
  const databases = openDatabases(settings);
  const folders = settings.roots.map((root) => join(root, 'conversations'));

  return {
    *list(_filter, scan): Generator<Listing> {
      const paths = folders.flatMap((folder) =>
        databases.files.list(folder, scan).flatMap(({ name, isFolder }) => (isFolder ? [] : join(folder, name))),
      );
      // Of two listings with one key the first wins, and a conversation may be in both forms.
      for (const path of ['.db', '.pb'].flatMap((ending) => paths.filter((path) => parse(path).ext === ending))) {
        yield {
          key: parse(path).name,
          updatedAt: updatedAt(path),
          describe: () => describe(databases, databases.at(readable(path)), scan),
        };
      }
    },
    async open(target, scan) {
      if ('path' in target) {
        return mayExist(target.path)
          ? openTranscript(databases, databases.anywhere(readable(target.path)), settings, scan)
          : undefined;
      }
      if (!isPlainName(target.id)) return undefined;
      const paths = ['.db', '.pb'].flatMap((ending) => folders.map((folder) => join(folder, target.id + ending)));
      const path = paths.find(mayExist);
      return path === undefined ? undefined : openTranscript(databases, databases.at(readable(path)), settings, scan);
    },
    close: databases.close,
  };
}

function readable(path: string): string {
  if (!path.endsWith('.pb')) return path;
  throw new HistoryError(
    'unsupported_format',
    `${quote(path)} is in the encrypted form that Antigravity used before 1.0.4. Open it in Antigravity itself.`,
  );
}
