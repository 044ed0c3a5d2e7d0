// A session is a folder, with a journal for its main agent and one for each subagent.
import { basename, dirname, join, parse } from 'node:path';
import { statOf } from '@turntail/core/jsonl';
import type { Description } from '@turntail/core/provider';
import type { State } from './metadata.ts';

/** The agent that the person talks to. */
export const MAIN = 'main';
const UNTITLED = 'New Session';

/** One agent of one session. */
interface Agent {
  /** The id of the session, which is its folder's name. */
  session: string;
  name: string;
  journal: string;
  /** Absent for a journal that was taken out of its folder. */
  folder?: string;
}

/** An agent, with what its session's folder says. */
export interface Found extends Agent {
  state?: State;
}

/** The id that a reader gives an agent's conversation. */
export const idOf = (session: string, agent: string): string => (agent === MAIN ? session : `${session}:${agent}`);

/** The session and the agent that an id names. */
export function splitId(id: string): [session: string, agent: string] {
  const [, session = id, agent = MAIN] = /^([^:]+):(?!main$)(.+)$/.exec(id) ?? [];
  return [session, agent];
}

/** An agent of the session in a folder. It need not exist. */
export const agentIn = (folder: string, name: string): Required<Agent> => ({
  session: basename(folder),
  name,
  journal: join(folder, 'agents', name, 'wire.jsonl'),
  folder,
});

/** The agent whose journal is at a path. */
export function agentAt(journal: string): Agent {
  const agents = dirname(dirname(journal));
  if (basename(agents) !== 'agents') return { session: parse(journal).name, name: MAIN, journal };
  return { ...agentIn(dirname(agents), basename(dirname(journal))), journal };
}

/** Whether a session came from the Python CLI. Its journal may have been given a newer protocol's header since. */
export const isImported = ({ session }: Agent): boolean => session.startsWith('ses_');

/** What a listing shows of an agent. */
export function describe(found: Found): Description & { updatedAt: number } {
  const { session, name, journal, state } = found;
  const written = () => statOf(journal)?.mtimeMs ?? 0;
  const common = { id: idOf(session, name), cwd: state?.cwd, archived: state?.archived };
  // An import's title may have been made from injected text too.
  if (isImported(found) && name === MAIN) {
    return { ...common, updatedAt: state?.updatedAt || written(), problem: 'unsupported_format' };
  }
  if (name !== MAIN) {
    const { parentAgentId = MAIN, labels } = state?.agents?.[name] ?? {};
    return { ...common, updatedAt: written(), parent: idOf(session, parentAgentId), agent: labels?.profileName };
  }
  const title = state?.title === UNTITLED ? undefined : state?.title;
  return {
    ...common,
    title,
    forkedFrom: state?.forkedFrom,
    createdAt: state?.createdAt,
    updatedAt: state?.updatedAt || written(),
  };
}
