// Arranges a flat listing for the board.
import type { Session } from '@turntail/core';
import { type SessionNode, sessionTree } from '@turntail/feed/client';
import { projectOf } from '../format.ts';
import { needsPerson, stateOf } from '../sessions/state.tsx';

/** A session, and those of its subagents that are listed, at any depth. */
export interface Family {
  session: Session;
  subagents: Session[];
}

/** Sessions under one heading. */
export interface Group {
  key: string;
  title: string;
  /** A project's directory. */
  cwd?: string;
  families: Family[];
}

const descendantsOf = ({ subagents }: SessionNode): Session[] =>
  subagents.flatMap((node) => [node.session, ...descendantsOf(node)]);

const DAY_MS = 86_400_000;
const URGENCIES = ['Needs you', 'Working', 'Last 24 hours', 'Earlier'];

function urgencyOf({ session, subagents }: Family, now: number): number {
  if ([session, ...subagents].some((one) => needsPerson(one, now))) return 0;
  if ([session, ...subagents].some((one) => stateOf(one, now) === 'working')) return 1;
  return now - Date.parse(session.updatedAt) < DAY_MS ? 2 : 3;
}

const startOf = ({ session }: Family) => session.latest?.since ?? session.updatedAt;

/** The board's groups. Working sessions go by when their turn began, so that they do not swap places with each write. */
export function groupsOf(sessions: readonly Session[], by: 'status' | 'project', now: number): Group[] {
  const all = sessionTree(sessions).map((node): Family => ({ session: node.session, subagents: descendantsOf(node) }));
  const byUrgency = URGENCIES.map((title, urgency) => {
    const families = all.filter((family) => urgencyOf(family, now) === urgency);
    if (title === 'Working') families.sort((a, b) => startOf(b).localeCompare(startOf(a)));
    return { key: title, title, families };
  }).filter(({ families }) => families.length > 0);
  if (by === 'status') return byUrgency;

  const projects = new Map<string, Group>();
  for (const family of byUrgency.flatMap(({ families }) => families)) {
    const { cwd } = family.session;
    const key = cwd ?? '';
    const group = projects.get(key) ?? { key, title: cwd ? projectOf(cwd) : 'No directory', cwd, families: [] };
    group.families.push(family);
    projects.set(key, group);
  }
  return [...projects.values()];
}
