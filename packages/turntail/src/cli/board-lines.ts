// The screen of `list --watch`.
import type { Session, SessionPage } from '@turntail/core';
import type { SessionsUpdate } from '@turntail/feed';
import { truncate } from './columns.ts';
import { statusOf, titleOf } from './session-summary.ts';
import { sessionLines } from './session-table.ts';
import type { Terminal } from './terminal.ts';
import { problemLine } from './warnings.ts';

const MAX_PROBLEMS = 3;

/** What the board shows. */
interface Board extends Pick<SessionPage, 'hasMore' | 'problems'> {
  sessions: readonly Session[];
  /** The last thing that happened. */
  news?: string;
}

/** The last event of an update, in words. */
export function newsOf(update: SessionsUpdate, sessions: readonly Session[]): string | undefined {
  const event = update.type === 'change' ? update.events?.at(-1) : undefined;
  const session = sessions.find(({ provider, id }) => provider === event?.provider && id === event.id);
  return event && session && `${new Date().toTimeString().slice(0, 5)} ${event.kind}: ${titleOf(session)}`;
}

/** A heading, as many sessions as fit the screen, and a last line. Those that wait come first, so that none is missed. */
export function boardLines({ sessions, hasMore, problems, news }: Board, home: string, out: Terminal): string[] {
  const { paint, width, height } = out;
  const having = (status: string) => sessions.filter((session) => statusOf(session) === status);
  const [waiting, working] = [having('waiting'), having('working')];
  const counts = `${waiting.length} waiting, ${working.length} working`;
  const lines = [
    paint.bold(counts) + paint.dim(truncate(news ? `   ${news}` : '', width - counts.length)),
    ...problems.slice(0, MAX_PROBLEMS).map((problem) => paint.yellow(truncate(problemLine(problem), width))),
    '',
  ];

  const ordered = [...new Set([...waiting, ...working, ...sessions])];
  let shown = 0;
  for (const row of sessionLines(ordered, home, out)) {
    if (lines.length + row.length >= height) break;
    lines.push(...row);
    shown++;
  }

  const notes = [
    sessions.length === 0 && 'No sessions yet.',
    shown < sessions.length && `${sessions.length - shown}${hasMore ? '+' : ''} more below.`,
    shown === sessions.length && hasMore && 'Raise --limit to see more.',
    problems.length > MAX_PROBLEMS && `${problems.length - MAX_PROBLEMS} more problems.`,
    'Ctrl+C stops.',
  ];
  return [...lines, paint.dim(truncate(notes.filter(Boolean).join(' '), width))];
}
