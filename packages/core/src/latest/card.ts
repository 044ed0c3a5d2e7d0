import { defined } from '../encoding/json.ts';
import { isoTime } from '../encoding/time.ts';
import type { Latest, Session } from '../model/session.ts';
import type { AgentProcess } from '../provider/store.ts';
import type { Approval } from '../provider/transcript.ts';
import { cardLine, type Tail } from './tail.ts';

/** What one look at a session's store found. */
export interface Look {
  tail: Tail;
  approval?: Approval;
  /** The session's own file, or its database. */
  path?: string;
  /** The size of its own file. */
  size?: number;
}

/** A session with a card. On Node 20, a spread that is followed by a new key makes a new hidden class each time. */
export const withCard = (session: Session, latest: Latest): Session => Object.assign({}, session, { latest });

/** A session's card, from its store and from what a register says of its process. */
export function cardOf({ tail, approval }: Look, process?: AgentProcess): Latest {
  const { state, last, reply, turn, model, context } = tail;
  const card = ({ activity, outcome, waitingFor, since, text }: Latest): Latest =>
    defined({
      activity,
      outcome,
      waitingFor,
      since,
      running: process?.isRunning,
      turn: turn?.id,
      prompt: turn?.prompt,
      text: text ?? reply,
      model,
      context: context ?? undefined,
    });
  const isOpen = state !== undefined && state.activity !== 'idle';
  const text = state?.call?.title;

  if (isOpen && process && isAbandoned(tail, process)) {
    return card({ activity: 'idle', outcome: 'interrupted', since: last?.at });
  }
  if (state?.call?.waitingFor) {
    return card({ activity: 'waiting', waitingFor: state.call.waitingFor, since: last?.at, text });
  }
  if (approval) {
    const title = cardLine(approval.title) ?? text;
    return card({ activity: 'waiting', waitingFor: 'approval', since: isoTime(approval.at) ?? last?.at, text: title });
  }
  if (process?.waitingFor) {
    return card({ activity: 'waiting', waitingFor: process.waitingFor, since: isoTime(process.since), text });
  }
  if (isOpen) return card({ activity: 'working', since: turn?.at, text });
  return card({ activity: 'idle', outcome: last?.outcome, since: last?.at });
}

/** Whether the process that was working on the newest turn has gone. A later one may have the session open. */
function isAbandoned({ last }: Tail, { isRunning, isIdle, startedAt }: AgentProcess): boolean {
  return !isRunning || (isIdle !== false && Number(startedAt) > Date.parse(last?.at ?? ''));
}
