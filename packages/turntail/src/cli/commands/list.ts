import { resolve } from 'node:path';
import type { SessionFilter } from '@turntail/core';
import type { Command } from 'commander';
import { addCommand, type CommonFlags, type Context, parseCount, type WithContext } from '../context.ts';
import { fieldsOf } from '../session-summary.ts';
import { plainJson, plainLine } from '../terminal.ts';
import { problemLine } from '../warnings.ts';

interface Flags extends CommonFlags {
  cwd?: string;
  descendants?: boolean;
  subagents?: boolean;
  watch?: boolean;
  limit: number;
}

/** Adds `turntail list`. */
export function addList(program: Command, withContext: WithContext): void {
  addCommand(program, 'list', 'list sessions, most recently updated first')
    .option('--cwd <dir>', 'only the sessions of this directory')
    .option('--descendants', 'only the sessions of --cwd, or of the current directory, and of those below it')
    .option('--subagents', "include subagents' sessions")
    .option('--watch', 'keep the list current, until Ctrl+C')
    .option('-n, --limit <count>', 'how many to list', parseCount, 50)
    .action((flags: Flags) =>
      withContext(flags, async (context) => {
        const { descendants, subagents, limit } = flags;
        const cwd = flags.cwd === undefined && !descendants ? undefined : resolve(context.cwd, flags.cwd ?? '.');
        const list = flags.watch ? (await import('../board.ts')).watchList : listOnce;
        await list(context, { cwd, descendants, subagents, limit }, flags.json);
      }),
    );
}

async function listOnce(context: Context, query: SessionFilter & { limit: number }, json = false): Promise<void> {
  const { set, home, out, err, signal } = context;
  // Cards cost a look at each session's end, and only the table shows them.
  const isTable = out.isInteractive && !json;
  const page = await set.sessions({ ...query, latest: isTable, signal });
  if (json) return out.print(plainJson(page));

  const lines = isTable
    ? (await import('../session-table.ts')).sessionLines(page.sessions, home, out).flat()
    : page.sessions.map(fieldsOf);
  for (const line of lines) await out.print(line);
  for (const problem of page.problems) await err.print(problemLine(problem));
  if (page.hasMore) await err.print(err.paint.dim('There are more. Raise --limit to see them.'));
  if (!page.sessions.length) await err.print(`No sessions found${query.cwd ? ` for ${plainLine(query.cwd)}` : ''}.`);
}
