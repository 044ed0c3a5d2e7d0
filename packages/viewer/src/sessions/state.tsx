import type { Session } from '@turntail/core';
import { isAlive } from '@turntail/feed/client';
import {
  Circle,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  LoaderCircle,
  MessageCircleQuestion,
} from 'lucide-react';

/** For this long, a failure needs attention. */
const FAILURE_MS = 24 * 3_600_000;

const STATES = {
  waiting: ['Waiting', MessageCircleQuestion],
  failed: ['Failed', CircleX],
  working: ['Working', LoaderCircle],
  finished: ['Finished', CircleCheck],
  interrupted: ['Stopped', CirclePause],
  stalled: ['Left unfinished', CircleDashed],
  idle: ['Idle', Circle],
} as const;

const WAITS = {
  question: 'Waiting for an answer',
  plan: 'Waiting for plan approval',
  approval: 'Waiting for permission',
};

/** What a session is doing, or how it ended. */
export type State = keyof typeof STATES;

/** A session's state, or undefined if it has no card. */
export function stateOf(session: Session, now: number): State | undefined {
  const { latest } = session;
  if (!latest) return undefined;
  if (latest.activity === 'idle') return latest.outcome ?? 'idle';
  return isAlive(session, now) ? latest.activity : 'stalled';
}

/** Whether a session waits for its person, or has lately failed. A subagent's failure is for its parent to deal with. */
export function needsPerson(session: Session, now: number): boolean {
  const state = stateOf(session, now);
  return (
    state === 'waiting' || (state === 'failed' && !session.parent && now - Date.parse(session.updatedAt) < FAILURE_MS)
  );
}

/** A state in words. */
export const labelOf = (state: State, { latest }: Session): string =>
  state === 'waiting' && latest?.waitingFor ? WAITS[latest.waitingFor] : STATES[state][0];

/** Markdown that would be noise in one line: bold, code, links and a heading lose their marks, and a table is dropped. */
const MARKS = /\*\*(\S.*?)\*\*|`+([^`]+)`+|\[([^\]]+)\]\([^)]*\)|^#+ | \| .* \| \| ?:?--.*/g;

/** The last thing that was said or started, unless the title says it. */
export function lastLineOf({ latest, title }: Session): string | undefined {
  const line = latest?.text ?? (latest?.prompt === title ? undefined : latest?.prompt);
  return line?.replace(MARKS, '$1$2$3');
}

/** A state's sign. Words must stand beside it. */
export function StateIcon({ state = 'idle' }: { state?: State }) {
  const [, Icon] = STATES[state];
  return <Icon className="sign" data-state={state} />;
}
