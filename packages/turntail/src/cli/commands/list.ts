import { resolve } from 'node:path';
import type { Session } from '@turntail/core';
import type { Command } from 'commander';
import { addCommand, type CommonFlags, parseCount, type WithContext } from '../context.ts';
import { truncate } from '../render.ts';
import { plainJson, plainLine, type Terminal } from '../terminal.ts';
import { problemLine } from '../warnings.ts';

const DIRECTORY_COLUMNS = 28;

/** Adds `turntail list`. */
export function addList(program: Command, withContext: WithContext): void {
  addCommand(program, 'list', 'list sessions, most recently updated first')
    .option('--cwd <dir>', 'only the sessions of this directory')
    .option('-n, --limit <count>', 'how many to list', parseCount, 50)
    .option('--subagents', "include subagents' sessions")
    .action((flags: CommonFlags & { cwd?: string; limit: number; subagents?: boolean }) =>
      withContext(flags, async ({ set, cwd, out, err, signal }) => {
        const directory = flags.cwd === undefined ? undefined : resolve(cwd, flags.cwd);
        const page = await set.sessions({ cwd: directory, limit: flags.limit, subagents: flags.subagents, signal });
        if (flags.json) return out.print(plainJson(page));

        const lines = out.isInteractive ? table(page.sessions, out) : page.sessions.map(fields);
        for (const line of lines) await out.print(line);
        for (const problem of page.problems) await err.print(problemLine(problem));
        if (page.hasMore) await err.print(err.paint.dim('There are more. Raise --limit to see them.'));
        if (!page.sessions.length)
          await err.print(`No sessions found${directory ? ` for ${plainLine(directory)}` : ''}.`);
      }),
    );
}

const titleOf = ({ title, problem, archived }: Session): string =>
  plainLine(`${problem ? `[${problem}] ` : ''}${archived ? '[archived] ' : ''}${title ?? ''}`);

/** For a pipe: whole values, separated by tabs. */
const fields = (session: Session): string =>
  [session.provider, session.id, session.updatedAt, session.cwd ?? '', titleOf(session)].map(plainLine).join('\t');

/** For a person: aligned, and cut to the terminal. */
function table(sessions: Session[], { paint, width }: Terminal): string[] {
  const idLength = shortestDistinct(sessions.map(({ id }) => id));
  const rows = sessions.map((session) => {
    const directory = plainLine(session.cwd ?? '');
    const short =
      directory.length > DIRECTORY_COLUMNS ? `…${directory.slice(1 - DIRECTORY_COLUMNS).toWellFormed()}` : directory;
    return {
      cells: [session.provider, plainLine(session.id).slice(0, idLength), age(session.updatedAt), short],
      session,
    };
  });
  const widths = [0, 1, 2, 3].map((column) =>
    rows.reduce((most, { cells }) => Math.max(most, cells[column]?.length ?? 0), 0),
  );
  const room = Math.max(20, width - widths.reduce((sum, columns) => sum + columns + 2, 0));
  const colours = [paint.cyan, paint.yellow, paint.dim, paint.dim];
  return rows.map(({ cells, session }) =>
    [
      ...colours.map((colour, column) => colour(cells[column]?.padEnd(widths[column] ?? 0))),
      truncate(titleOf(session), room),
    ].join('  '),
  );
}

/** Ids that are made from the time share their first characters, so more than usual may be needed. */
function shortestDistinct(ids: string[]): number {
  const count = new Set(ids).size;
  let length = 13;
  while (new Set(ids.map((id) => id.slice(0, length))).size < count) length++;
  return length;
}

function age(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes}m ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ago`;
  return minutes < 30 * 24 * 60 ? `${Math.floor(minutes / (24 * 60))}d ago` : time.slice(0, 10);
}
