import { basename, dirname } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { HistoryError } from '@turntail/core';
import { statOf } from '@turntail/core/jsonl';
import { assemble, type Description, quote, type Scan, type Settings, type Transcript } from '@turntail/core/provider';
import { type Database, type Databases, type Snapshot, selectStamps, watchSession } from '@turntail/sqlite';
import { parts } from './entries.ts';
import { QUERIES } from './queries.ts';
import { decodeHeader } from './records.ts';
import { givenTitle, ownTitle } from './titles.ts';

/** Some versions leave empty databases behind. */
const hasSteps = (snapshot: Snapshot): boolean => snapshot.columns('steps').size > 0;

const idOf = ({ path }: Database): string => basename(path, '.db');

/** When a conversation was last written. A running agent writes only the WAL, and a reader may make an empty one. */
export function updatedAt(path: string): number {
  const wal = statOf(`${path}-wal`);
  return Math.floor(Math.max(statOf(path)?.mtimeMs ?? 0, wal?.size ? wal.mtimeMs : 0));
}

/** The conversation in a database, or undefined if it holds none. */
export async function describe(databases: Databases, database: Database, scan: Scan): Promise<Description | undefined> {
  const id = idOf(database);
  const title = await givenTitle(databases, dirname(dirname(database.path)), id, scan);
  return database.read(scan, (snapshot) => {
    if (!hasSteps(snapshot)) return undefined;
    const hasHeader = snapshot.columns('trajectory_metadata_blob').size > 0;
    const { workspace, parent, createdAt } = decodeHeader(hasHeader && snapshot.row(QUERIES.header(snapshot))?.data);
    const cwd = workspace && directoryOf(workspace);
    return { id, cwd, parent, createdAt, title: title || ownTitle(snapshot), updatedAt: updatedAt(database.path) };
  });
}

/** The path in a file URI, which may come from another system than this one. */
function directoryOf(uri: string): string | undefined {
  if (!uri.startsWith('file:///')) return undefined;
  const path = percentDecode(uri.slice('file://'.length));
  return /^\/[a-z]:/i.test(path) ? path.slice(1).replaceAll('/', '\\') : path;
}

/** The transcript of the conversation in a database, or undefined if it holds none. */
export async function openTranscript(
  databases: Databases,
  database: Database,
  settings: Settings,
  scan: Scan,
): Promise<Transcript | undefined> {
  const watch = await watchSession(
    database,
    {
      // The database holds nothing else, so every commit is worth a look.
      state: (snapshot) => (hasSteps(snapshot) ? {} : undefined),
      stamps: (snapshot, floor, ceiling) => selectStamps(snapshot, QUERIES.stamps, floor, ceiling),
    },
    scan,
  );
  return (
    watch && {
      ...watch,
      id: idOf(database),
      async describe(scan) {
        const description = await describe(databases, database, scan);
        if (description) return description;
        throw new HistoryError('not_found', `${quote(database.path)} was emptied. List the sessions again.`);
      },
      walk: (scan, from) => assemble(parts(database, from?.at ?? Infinity, scan), settings, scan, from !== undefined),
    }
  );
}
