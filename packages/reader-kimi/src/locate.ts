// From an id or a directory to a session's folder: `<root>/sessions/<bucket>/<id>`.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { isPlainName } from '@turntail/core/jsonl';
import { inDirectory, quote, type Scan } from '@turntail/core/provider';
import type { Metadata } from './metadata.ts';
import { agentIn, describe, type Found, MAIN, splitId } from './session.ts';
import type { Index } from './session-index.ts';

/** The name that Kimi gives the folder of a directory's sessions. It goes by the spelling, not the real path. */
export function bucketOf(cwd: string): string {
  const path = cwd.replaceAll('\\', '/').replace(/(?<!\/)\/+$/, '');
  const trim = (text: string) => text.replace(/^-+|(?<!-)-+$/g, '');
  const last = path.slice(path.lastIndexOf('/') + 1).toLowerCase();
  const slug = trim(trim(last.replace(/[^a-z0-9._-]+/g, '-')).slice(0, 40));
  const hash = createHash('sha256').update(path).digest('hex').slice(0, 12);
  return `wd_${['', '.', '..'].includes(slug) ? 'workspace' : slug}_${hash}`;
}

/** An agent of the session in a folder, if both its journal and the session's state have been written. */
export function foundIn(read: Metadata, folder: string, name = MAIN): Found | undefined {
  const agent = agentIn(folder, name);
  const state = read.exists(agent.journal) ? read.state(folder) : undefined;
  return state && { ...agent, state };
}

/** The agent with this id under a root. The bucket of `cwd` is tried first, then the one in the index, then all. */
export async function findById(read: Metadata, root: string, id: string, cwd?: string): Promise<Found | undefined> {
  const [session, agent] = splitId(id);
  if (!isPlainName(session) || !isPlainName(agent)) return undefined;
  const row = await read.indexRow(root, session);
  if (row?.deleted) return undefined;

  const sessions = join(root, 'sessions');
  const inBucket = (bucket?: string) =>
    bucket && isPlainName(bucket) ? foundIn(read, join(sessions, bucket, session), agent) : undefined;
  const likely = inBucket(cwd && bucketOf(cwd)) ?? inBucket(row?.bucket);
  if (likely) return likely;
  const [first, second] = read.folders(sessions).flatMap((bucket) => inBucket(bucket) ?? []);
  if (!second) return first;
  throw new HistoryError('ambiguous', `${quote(sessions)} holds ${quote(session)} twice. Give its cwd or path.`);
}

/** The id of a directory's latest unarchived session, in the first root that has one. */
export async function findCurrent(read: Metadata, roots: readonly string[], cwd: string, scan: Scan) {
  /** The ids in earlier roots. Such an id opens the earlier root's session, even if that one is archived. */
  const taken = new Set<string>();
  for (const root of roots) {
    const index = await read.index(root);
    const all = await sessionsFor(read, root, index, cwd, scan);
    const [latest] = all.filter(({ id, archived }) => !archived && !taken.has(id)).sort(latestFirst);
    if (latest) return agreed(latest, index, cwd);
    for (const { id } of all) taken.add(id);
  }
  return undefined;
}

type Candidate = ReturnType<typeof describe>;

const latestFirst = (a: Candidate, b: Candidate): number => b.updatedAt - a.updatedAt || (a.id < b.id ? 1 : -1);

/** The sessions that their bucket, their state or the index places in a directory. */
async function sessionsFor(read: Metadata, root: string, rows: Index, cwd: string, scan: Scan) {
  const registered = [...read.workspaces(root), ...rows.values()].filter(({ workDir }) => inDirectory(workDir, cwd));
  const buckets = new Set([bucketOf(cwd), ...registered.flatMap(({ bucket }) => bucket ?? [])].filter(isPlainName));
  const candidates: Candidate[] = [];
  for (const bucket of [...buckets].map((name) => join(root, 'sessions', name))) {
    for (const id of read.folders(bucket)) {
      await scan.pause();
      const { deleted, workDir } = rows.get(id) ?? {};
      const found = deleted ? undefined : foundIn(read, join(bucket, id));
      const belongsElsewhere = workDir && !inDirectory(workDir, cwd) && inDirectory(found?.state?.cwd, workDir);
      if (found && !belongsElsewhere) candidates.push(describe(found));
    }
  }
  return candidates;
}

/** A session's id, unless the records of its directory disagree. Taking the next session instead would be a guess. */
function agreed(session: Candidate, rows: Index, cwd: string): string {
  const claims = [session.cwd, rows.get(session.id)?.workDir];
  if (claims.every((claim) => claim === undefined || inDirectory(claim, cwd))) return session.id;
  throw new HistoryError(
    'ambiguous',
    `Kimi Code's files disagree on whether ${quote(session.id)} belongs to ${quote(cwd)}. Ask for a session by its id.`,
  );
}
