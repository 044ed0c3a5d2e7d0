import type { Usage } from '@turntail/core';
import { addUsage, type Description, type Listing, type Scan } from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import { type Database, readBatches, type Snapshot } from '@turntail/sqlite';
import { promptIn } from './entries.ts';
import { type Chain, chainOf, directoryOf, type Family, launcherOf, predecessorOf } from './lineage.ts';
import { queriesFor } from './queries.ts';
import { MessageRow, SessionRow } from './records.ts';

/** What other programs start through Hermes, and it does not list itself. */
const UNLISTED_SOURCES = ['tool', 'kanban', 'subagent'];
const MOST_TITLE_ROWS = 16;

function familyIn(snapshot: Snapshot): Family {
  const { session, children } = queriesFor(snapshot);
  return {
    get: (id) => (id === undefined ? undefined : SessionRow.safeParse(snapshot.row(session, id)).data),
    childrenOf: (id) => [...snapshot.rows(children, id)].flatMap((row) => SessionRow.safeParse(row).data ?? []),
  };
}

/** The conversation that has a session with this id. */
export function findChain(snapshot: Snapshot, id: string): Chain | undefined {
  const family = familyIn(snapshot);
  const session = family.get(id);
  return session && chainOf(family, session);
}

/** A database's conversations, each under the id of its first session. */
export async function* listConversations(database: Database, scan: Scan): AsyncGenerator<Listing> {
  const found = readBatches<{ rowid: number; chain?: Chain }>(database, scan, function* (snapshot, last) {
    const family = familyIn(snapshot);
    const after = last?.rowid ?? -Infinity;
    for (const row of snapshot.rows(queriesFor(snapshot).sessionsAfter, after)) {
      const session = SessionRow.safeParse(row).data;
      if (!session || session.rowid <= after) continue;
      const chain = predecessorOf(family, session) ? undefined : chainOf(family, session);
      yield { rowid: session.rowid, chain: chain && isListed(family, chain) ? chain : undefined };
    }
  });
  for await (const { chain } of found) {
    if (!chain) continue;
    const describeIt = () => database.read(scan, (snapshot) => describe(snapshot, chain));
    yield { key: chain[0].id, updatedAt: updatedAt(chain), describe: describeIt };
  }
}

function isListed(family: Family, chain: Chain): boolean {
  if (chain.at(-1)?.isHidden) return false;
  return !UNLISTED_SOURCES.includes(chain[0].source ?? '') || launcherOf(family, chain) !== undefined;
}

const updatedAt = (chain: Chain): number =>
  1000 * Math.max(...chain.map((row) => Math.max(row.startedAt ?? 0, row.activeAt ?? 0, row.lastMessageAt ?? 0)));

/** A conversation as one session. Hermes resumes its newest id, and only the first is stable. */
export function describe(snapshot: Snapshot, chain: Chain): Description {
  const family = familyIn(snapshot);
  const [first, newest] = [chain[0], chain.at(-1)];
  const usage = chain.reduce<Usage | undefined>(addUsage, undefined);
  return {
    id: first.id,
    resumeId: newest?.id,
    cwd: directoryOf(family, chain),
    title: chain.findLast(({ title }) => title)?.title ?? firstPrompt(snapshot, first.id),
    createdAt: first.startedAt && first.startedAt * 1000,
    updatedAt: updatedAt(chain),
    archived: newest?.isArchived,
    parent: launcherOf(family, chain),
    usage: reported(usage),
  };
}

function firstPrompt(snapshot: Snapshot, id: string): string | undefined {
  let count = 0;
  for (const found of snapshot.rows(queriesFor(snapshot).prompts, id)) {
    const row = MessageRow.safeParse(found).data;
    const text = row && promptIn(row)?.text;
    if (text || ++count === MOST_TITLE_ROWS || snapshot.isFull) return text;
  }
  return undefined;
}
