// `list --watch`: the live list, as a screen that is redrawn or as a line for each change of status.
import type { Session, SessionPage } from '@turntail/core';
import { applySessionsUpdate, createFeed, type SessionsOptions, type SessionsUpdate } from '@turntail/feed';
import type { Context } from './context.ts';
import { fieldsOf, statusText } from './session-summary.ts';
import { plainJson } from './terminal.ts';
import { problemLine } from './warnings.ts';

/** Ages pass, and silent sessions come to count as unfinished, with no update to say so. */
const REDRAW_MS = 30_000;

type Updates = AsyncIterable<SessionsUpdate>;

const keyOf = ({ provider, id }: Pick<Session, 'provider' | 'id'>): string => `${provider} ${id}`;

/** Follows the list until the command is stopped. */
export async function watchList(context: Context, options: SessionsOptions, json = false): Promise<void> {
  const { readers, out, signal } = context;
  const feed = createFeed();
  try {
    const updates = feed.sessions(readers, { ...options, latest: true, signal });
    if (json) for await (const update of updates) await out.print(plainJson(update));
    else await (out.canRedraw ? drawBoard(updates, context) : printChanges(updates, context));
  } finally {
    feed.close();
  }
}

async function drawBoard(updates: Updates, { home, out }: Context): Promise<void> {
  const { boardLines, newsOf } = await import('./board-lines.ts');
  let list: Pick<SessionPage, 'hasMore' | 'problems'> | undefined;
  let sessions: readonly Session[] = [];
  let news: string | undefined;
  const draw = () => list && out.draw(boardLines({ ...list, sessions, news }, home, out));

  const timer = setInterval(draw, REDRAW_MS);
  const stopListening = out.onResize(draw);
  try {
    for await (const update of updates) {
      list = update;
      sessions = applySessionsUpdate(sessions, update);
      news = newsOf(update, sessions) ?? news;
      draw();
      await out.flush();
    }
  } finally {
    clearInterval(timer);
    stopListening();
  }
}

/** Prints the columns of `list` and the status: for each session at first, and then whenever its status changes. */
async function printChanges(updates: Updates, { out, err }: Context): Promise<void> {
  const printed = new Map<string, string>();
  let warned: string[] = [];
  for await (const update of updates) {
    const change = update.type === 'change' ? update : undefined;
    // A turn that began and ended between two looks leaves the status as it was, but has an event.
    for (const name of [...(change?.removed ?? []), ...(change?.events ?? [])]) printed.delete(keyOf(name));
    for (const session of update.type === 'reset' ? update.sessions : [...update.added, ...update.updated]) {
      const status = statusText(session);
      if (printed.get(keyOf(session)) !== status) await out.print(`${fieldsOf(session)}\t${status}`);
      printed.set(keyOf(session), status);
    }
    const warnings = update.problems.map(problemLine);
    for (const line of warnings) if (!warned.includes(line)) await err.print(line);
    warned = warnings;
  }
}
