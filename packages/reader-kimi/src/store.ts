// Kimi keeps what a listing shows in each session's `state.json`. A listing opens a journal only for its last record's time
// and for a subagent's launch.
import { join, relative, sep } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Candidate, type FileFormat, isPlainName, type Query } from '@turntail/core/jsonl';
import type { Scan } from '@turntail/core/provider';
import { findById, findCurrent, foundIn } from './locate.ts';
import { LISTING, LOOK_UP, type Metadata, metadata, readState, statePath } from './metadata.ts';
import { agentAt, agentIn, describe, type Found, idOf, MAIN } from './session.ts';
import { type Index, indexPath } from './session-index.ts';

/** How Kimi's sessions are found and described. */
export const store: Pick<FileFormat<unknown, unknown>, 'locate' | 'identify' | 'current' | 'sidecars' | 'describe'> = {
  async locate(root, query, _folders, { files, scan }) {
    const { id, likelyCwd } = query;
    const read = metadata(files, scan, id === undefined ? LISTING : LOOK_UP);
    if (id === undefined) return everySession(read, root, await indexRows(read, root, query, scan), query);
    const found = await findById(read, root, id, likelyCwd);
    return found ? [found.journal] : [];
  },
  identify(path) {
    const { session, name } = agentAt(path);
    return { id: idOf(session, name) };
  },
  current: (cwd, { roots, files, scan }) => findCurrent(metadata(files, scan, LOOK_UP), roots, cwd, scan),
  sidecars(path, roots) {
    const { folder } = agentAt(path);
    return folder ? [statePath(folder), ...roots.map(indexPath)] : [];
  },
  describe(_facts, { path, files }) {
    const agent = agentAt(path);
    return describe({ ...agent, state: agent.folder ? readState(files, agent.folder) : undefined });
  },
};

/** The rows that a query needs. An index that cannot be read is a problem of the listing, and hides no session. */
async function indexRows(read: Metadata, root: string, { path }: Query, scan: Scan): Promise<Index | undefined> {
  const [top, , session] = path ? relative(root, path).split(sep) : [];
  try {
    if (top !== 'sessions' || !session) return await read.index(root);
    const row = await read.indexRow(root, session);
    return row && new Map([[session, row]]);
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    scan.report(error);
    return undefined;
  }
}

function* everySession(read: Metadata, root: string, rows: Index | undefined, query: Query) {
  const { subagents = false, idPrefix = '', parent } = query;
  // A subagent lies in the folder of its parent's session.
  const [sessionPrefix = ''] = (parent ?? idPrefix).split(':');
  for (const bucket of read.folders(join(root, 'sessions'))) {
    for (const id of read.folders(join(root, 'sessions', bucket))) {
      if (id.startsWith(sessionPrefix) && !rows?.get(id)?.deleted)
        yield* agentsIn(read, join(root, 'sessions', bucket, id), subagents);
    }
  }
}

/** The session in a folder, and its subagents if they are wanted. */
function agentsIn(read: Metadata, folder: string, subagents: boolean): Candidate[] {
  const candidate = (found: Found, description = describe(found)) => ({
    path: found.journal,
    id: description.id,
    description,
  });
  try {
    const main = foundIn(read, folder);
    if (!main) return [];
    const names = subagents ? Object.keys(main.state?.agents ?? {}) : [];
    const others = names.filter((name) => name !== MAIN && isPlainName(name)).map((name) => agentIn(folder, name));
    // A subagent has no description here, since its title lies in its parent's journal.
    return [candidate(main), ...others.map(({ journal }) => ({ path: journal }))];
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    const main = agentIn(folder, MAIN);
    return error.code === 'not_found' ? [] : [candidate(main, { ...describe(main), problem: error.code })];
  }
}
