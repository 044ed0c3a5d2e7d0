// One column, `parent_session_id`, links a session to what it continues, branched from, replaced or works for.
import type { SessionRow } from './records.ts';

const RESET_REASONS = ['session_reset', 'session_switch', 'idle', 'daily', 'suspended', 'resume_pending_expired'];
const AGENT_SOURCES = ['subagent', 'tool'];

/** The rows of `sessions`, by their links. */
export interface Family {
  get(id: string | undefined): SessionRow | undefined;
  childrenOf(id: string): SessionRow[];
}

/** The sessions that make one conversation, oldest first. Older builds start a new one at each compaction. */
export type Chain = [SessionRow, ...SessionRow[]];

/** The conversation that a session is part of. */
export function chainOf(family: Family, session: SessionRow): Chain {
  const chain: Chain = [session];
  // A damaged store can link sessions in a circle.
  const isNew = (row: SessionRow | undefined): row is SessionRow => !!row && chain.every(({ id }) => id !== row.id);
  for (let row = predecessorOf(family, session); isNew(row); row = predecessorOf(family, row)) chain.unshift(row);
  for (let row = heirOf(family, session); isNew(row); row = heirOf(family, row)) chain.push(row);
  return chain;
}

/** The session that this one continues, if any. */
export function predecessorOf(family: Family, session: SessionRow): SessionRow | undefined {
  const parent = family.get(session.parent);
  return parent && heirOf(family, parent)?.id === session.id ? parent : undefined;
}

/** The id of the conversation that launched this one, if it is a subagent's. */
export function launcherOf(family: Family, [first]: Chain): string | undefined {
  const parent = family.get(first.parent);
  if (!parent) return first.delegateFrom;
  return isSibling(first, parent) ? undefined : chainOf(family, parent)[0].id;
}

/** The id of the conversation that this one is a branch of. */
export function originOf(family: Family, [first]: Chain): string | undefined {
  const parent = family.get(first.parent);
  if (!parent) return first.branchedFrom;
  const isBranch = first.branchedFrom === parent.id || (parent.endReason === 'branched' && !first.resetFrom);
  return isBranch && isSibling(first, parent) ? chainOf(family, parent)[0].id : undefined;
}

/** The first sessions of the subagents that a conversation launched. */
export const delegatesOf = (family: Family, chain: Chain): SessionRow[] =>
  chain.flatMap((parent) =>
    family
      .childrenOf(parent.id)
      .filter((child) => !isSibling(child, parent) && chain.every(({ id }) => id !== child.id)),
  );

/** Hermes often records no directory for a session that has a parent. */
export function directoryOf(family: Family, chain: Chain): string | undefined {
  const seen = new Set<string>();
  for (let row = chain.at(-1); row && !seen.has(row.id); row = family.get(row.parent)) {
    if (row.cwd) return row.cwd;
    seen.add(row.id);
  }
  return undefined;
}

function heirOf(family: Family, parent: SessionRow): SessionRow | undefined {
  if (parent.endReason !== 'compression') return undefined;
  const isDelegate = ({ delegateFrom, source = '' }: SessionRow) =>
    delegateFrom === parent.id || (AGENT_SOURCES.includes(source) && source !== parent.source);
  // Old builds do not mark a subagent, but it starts before its parent ends.
  const rank = ({ startedAt = 0, endedAt, endReason }: SessionRow) =>
    (startedAt >= (parent.endedAt ?? 0) ? 4 : 0) + (endReason === 'compression' ? 2 : endedAt === undefined ? 1 : 0);
  return family
    .childrenOf(parent.id)
    .filter((child) => !isSibling(child, parent) && !isDelegate(child))
    .sort((a, b) => rank(b) - rank(a) || (b.startedAt ?? 0) - (a.startedAt ?? 0))[0];
}

/** Whether a child is a conversation in its own right: a branch, or a fresh start. A marker is inherited by heirs. */
function isSibling(child: SessionRow, parent: SessionRow): boolean {
  if (child.branchedFrom === parent.id || child.resetFrom === parent.id) return true;
  if (child.delegateFrom === parent.id || child.source === 'subagent') return false;
  if (parent.endReason === 'branched') return (child.startedAt ?? 0) >= (parent.endedAt ?? 0);
  return Boolean(child.key) && child.key === parent.key && RESET_REASONS.includes(parent.endReason ?? '');
}
