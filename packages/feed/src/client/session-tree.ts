import type { Session } from '@turntail/core';
import { sessionKey } from '../protocol/sessions-update.ts';

/** A session, and the subagents that it launched. */
export interface SessionNode {
  session: Session;
  subagents: SessionNode[];
}

/**
 * A list that has subagents, with each under its parent. One whose parent is not in the list stays at the top. A parent
 * takes the place of whichever comes first, itself or a subagent, so one that awaits its subagents does not sink.
 */
export function sessionTree(sessions: readonly Session[]): SessionNode[] {
  const nodes = sessions.map((session): SessionNode => ({ session, subagents: [] }));
  const byKey = new Map<string, SessionNode>();
  for (const node of nodes) {
    const { provider, id, resumeId = id } = node.session;
    for (const each of [resumeId, id]) byKey.set(sessionKey({ provider, id: each }), node);
  }

  const top: SessionNode[] = [];
  const placed = new Set<SessionNode>();
  for (const first of nodes) {
    const line = new Set<SessionNode>();
    for (let node: SessionNode | undefined = first; node && !placed.has(node); ) {
      const { provider, parent: id }: Session = node.session;
      line.add(node);
      placed.add(node);
      const named: SessionNode | undefined = id === undefined ? undefined : byKey.get(sessionKey({ provider, id }));
      // In a damaged store, parents can form a circle.
      const parent: SessionNode | undefined = named && line.has(named) ? undefined : named;
      (parent?.subagents ?? top).push(node);
      node = parent;
    }
  }
  return top;
}
