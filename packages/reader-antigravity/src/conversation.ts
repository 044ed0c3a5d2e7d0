import { dirname } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import type { Description, Scan } from '@turntail/core/provider';
import { lastWrittenAt, type SessionSource, type Snapshot, type SqliteSession } from '@turntail/sqlite';
import { findLaunch } from './launch.ts';
import { QUERIES } from './queries.ts';
import { creationTimeIn, decodeHeader } from './records.ts';
import { givenTitle, ownTitle } from './titles.ts';

/** The conversation in a database, if it holds one. Some versions leave empty databases behind. */
export function findConversation(snapshot: Snapshot, id: string): SqliteSession | undefined {
  if (snapshot.columns('steps').size === 0) return undefined;
  const lastStepAt = creationTimeIn(snapshot.row(QUERIES.lastMetadata(snapshot))?.metadata);
  return { id, updatedAt: Math.min(lastStepAt ?? Infinity, lastWrittenAt(snapshot.path)) };
}

/** A conversation with the facts in its header, and its title. */
export async function describe(
  session: SqliteSession,
  source: SessionSource<SqliteSession>,
  scan: Scan,
): Promise<Description> {
  const { databases, database } = source;
  const given = await givenTitle(databases, dirname(dirname(database.path)), session.id, scan);
  const described = await database.read(scan, (snapshot) => {
    const hasHeader = snapshot.columns('trajectory_metadata_blob').size > 0;
    const { workspace, branch, ...header } = decodeHeader(hasHeader && snapshot.row(QUERIES.header(snapshot))?.data);
    const cwd = workspace && directoryOf(workspace);
    return { ...header, cwd, git: { branch }, title: given || ownTitle(snapshot) };
  });
  return { ...session, ...described, ...(await findLaunch(source, described, scan)) };
}

/** The path in a file URI, which may come from another system than this one. */
function directoryOf(uri: string): string | undefined {
  if (!uri.startsWith('file:///')) return undefined;
  const path = percentDecode(uri.slice('file://'.length));
  return /^\/[a-z]:/i.test(path) ? path.slice(1).replaceAll('/', '\\') : path;
}
