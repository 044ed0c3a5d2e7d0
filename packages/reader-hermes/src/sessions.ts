import type { Usage } from '@turntail/core';
import { addUsage, type Description } from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import type { Snapshot, SqliteSession } from '@turntail/sqlite';
import { type Delegate, launchOf } from './delegation.ts';
import { promptIn } from './entries.ts';
import {
  type Chain,
  chainOf,
  delegatesOf,
  directoryOf,
  type Family,
  launcherOf,
  originOf,
  predecessorOf,
} from './lineage.ts';
import { queriesFor } from './queries.ts';
import { MessageRow, SessionRow } from './records.ts';
import { callsOf } from './tools.ts';

/** What other programs start through Hermes, and it does not list itself. */
const UNLISTED_SOURCES = ['tool', 'kanban', 'subagent'];
const MAX_TITLE_ROWS = 16;

/** The sessions that Hermes has split one conversation into. It goes by the id of the first. */
export interface Conversation extends SqliteSession {
  chain: Chain;
}

const toConversation = (chain: Chain): Conversation => ({
  id: chain[0].id,
  resumeId: chain.at(-1)?.id,
  updatedAt: updatedAt(chain),
  chain,
});

function familyIn(snapshot: Snapshot): Family {
  const { session, children } = queriesFor(snapshot);
  return {
    get: (id) => (id === undefined ? undefined : SessionRow.safeParse(snapshot.row(session, id)).data),
    childrenOf: (id) => [...snapshot.rows(children, id)].flatMap((row) => SessionRow.safeParse(row).data ?? []),
  };
}

/** The conversation that has a session with this id. */
export function findConversation(snapshot: Snapshot, id: string): Conversation | undefined {
  const family = familyIn(snapshot);
  const session = family.get(id);
  const chain = session && chainOf(family, session);
  return chain && { unlisted: !isListed(family, chain), ...toConversation(chain) };
}

/** The conversations that follow `last`. A session that continues another comes by itself, unlisted. */
export function* listConversations(snapshot: Snapshot, last: Conversation | undefined): Generator<Conversation> {
  const family = familyIn(snapshot);
  const after = last?.chain[0].rowid ?? -Infinity;
  for (const row of snapshot.rows(queriesFor(snapshot).sessionsAfter, after)) {
    const session = SessionRow.safeParse(row).data;
    if (!session || session.rowid <= after) continue;
    const chain = predecessorOf(family, session) ? undefined : chainOf(family, session);
    yield { ...toConversation(chain ?? [session]), unlisted: !chain || !isListed(family, chain) };
  }
}

/** The conversations that the one with this id launched. */
export function listSubagents(snapshot: Snapshot, parent: string): Conversation[] {
  const family = familyIn(snapshot);
  const launcher = findConversation(snapshot, parent);
  const chains = launcher ? delegatesOf(family, launcher.chain).map((first) => chainOf(family, first)) : [];
  return chains.filter((chain) => isListed(family, chain)).map(toConversation);
}

/** The subagents of a conversation that started between two times, oldest first. */
export function delegatesBetween(snapshot: Snapshot, chain: Chain, from: number, to: number): Delegate[] {
  return delegatesOf(familyIn(snapshot), chain)
    .filter(({ startedAt = 0 }) => startedAt >= from && startedAt <= to)
    .sort((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0))
    .map(({ id }) => ({ id, goal: firstPrompt(snapshot, id) }));
}

/** How many sessions have one of these as their parent, and have begun. */
export const countChildren = (snapshot: Snapshot, chain: Chain): number =>
  chain.reduce((sum, { id }) => sum + Number(snapshot.row(queriesFor(snapshot).childCount, id)?.count), 0);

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
  const parent = launcherOf(family, chain);
  return {
    id: first.id,
    resumeId: newest?.id,
    cwd: directoryOf(family, chain),
    title: chain.findLast(({ title }) => title)?.title ?? firstPrompt(snapshot, first.id),
    createdAt: first.startedAt && first.startedAt * 1000,
    updatedAt: updatedAt(chain),
    archived: newest?.isArchived,
    parent,
    parentCall: parent && launchingCall(snapshot, first),
    forkedFrom: originOf(family, chain),
    git: { branch: chain.findLast(({ branch }) => branch)?.branch },
    usage: reported(usage),
  };
}

function launchingCall(snapshot: Snapshot, { id, parent = '', startedAt = 0 }: SessionRow): string | undefined {
  const delegate = { id, goal: firstPrompt(snapshot, id) };
  for (const found of snapshot.rows(queriesFor(snapshot).responsesBy, parent, startedAt)) {
    const row = MessageRow.safeParse(found).data;
    const call = row && launchOf(delegate, callsOf(row).calls);
    if (call) return call.id;
  }
  return undefined;
}

function firstPrompt(snapshot: Snapshot, id: string): string | undefined {
  let count = 0;
  for (const found of snapshot.rows(queriesFor(snapshot).prompts, id)) {
    const row = MessageRow.safeParse(found).data;
    const text = row && promptIn(row)?.text;
    if (text || ++count === MAX_TITLE_ROWS || snapshot.isFull) return text;
  }
  return undefined;
}
