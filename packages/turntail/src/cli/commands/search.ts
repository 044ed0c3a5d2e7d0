import { resolve } from 'node:path';
import { HistoryError, type Session } from '@turntail/core';
import { type Hit, patternOf, searchSteps } from '@turntail/search';
import type { Command } from 'commander';
import { addCommand, type CommonFlags, parseCount, type WithContext } from '../context.ts';
import { findSession } from '../find-session.ts';
import { renderHeading, truncate } from '../render.ts';
import { plainJson, plainLine, type Terminal } from '../terminal.ts';
import { problemLine } from '../warnings.ts';

/** How much of an excerpt may precede the match on a terminal's line. */
const LEAD_COLUMNS = 30;

type Flags = CommonFlags & { session?: string; cwd?: string; technical?: boolean; limit?: number };

/** Adds `turntail search`. */
export function addSearch(program: Command, withContext: WithContext): void {
  addCommand(program, 'search <query>', 'find a text in any session, in any case')
    .option('-s, --session <session>', 'only this session')
    .option('--cwd <dir>', 'only the sessions of this directory and those below it')
    .option('--technical', "also search tools' names, inputs and outputs")
    .option('-n, --limit <count>', 'stop after so many hits', parseCount)
    .action((query: string, flags: Flags) =>
      withContext(flags, async (context) => {
        const { out, err, signal } = context;
        const found = flags.session === undefined ? undefined : await findSession(context, flags.session);
        const sessions = new Map<string, Session>();
        const problems: string[] = [];
        const steps = searchSteps(found?.reader ?? context.readers, {
          query,
          session: found?.ref,
          cwd: flags.cwd === undefined ? undefined : resolve(context.cwd, flags.cwd),
          technical: flags.technical,
          filter: (session) => Boolean(sessions.set(`${session.provider} ${session.id}`, session)),
          onProblem: (problem) => void problems.push(problemLine(problem)),
          signal,
        });

        let [count, skipped] = [0, 0];
        let current: Session | undefined;
        searching: for await (const step of steps) {
          skipped += step.skipped;
          for (const hit of step.hits) {
            const session = sessions.get(`${hit.provider} ${hit.session}`);
            if (out.isInteractive && !flags.json && session && session !== current) {
              await out.print([...(current ? [''] : []), ...renderHeading(session, out.paint)].join('\n'));
            }
            current = session;
            await out.print(flags.json ? plainJson(hit) : renderHit(hit, query, out));
            if (++count === flags.limit) break searching;
          }
        }
        for (const line of problems) await err.print(err.paint.yellow(line));
        if (skipped) await err.print(err.paint.yellow(`${skipped} sessions or records could not be read.`));
        if (!count && problems.length > 0)
          throw new HistoryError('corrupt', 'Nothing matches in the sessions that could be read.');
        if (!count)
          await err.print(`No matches.${flags.technical ? '' : ' Add --technical to search tool calls too.'}`);
      }),
    );
}

function renderHit(hit: Hit, query: string, { isInteractive, width, paint }: Terminal): string {
  if (!isInteractive) return [hit.provider, hit.session, hit.entry, hit.excerpt].map(plainLine).join('\t');
  const excerpt = plainLine(hit.excerpt);
  const pattern = patternOf(plainLine(query));
  const start = Math.max(0, excerpt.search(pattern) - LEAD_COLUMNS);
  const line = truncate(`${start ? '…' : ''}${excerpt.slice(start).toWellFormed()}`, width - 2);
  return `  ${line.replace(pattern, (match) => paint.bold(paint.yellow(match)))}`;
}
