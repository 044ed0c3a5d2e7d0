import { resolve } from 'node:path';
import { HistoryError, type SessionPage } from '@turntail/core';
import { parseIsoTime } from '@turntail/core/internal';
import { type Hit, searchSteps } from '@turntail/search';
import { type Command, InvalidArgumentError } from 'commander';
import { addCommand, type CommonFlags, parseCount, type WithContext } from '../context.ts';
import { findSession } from '../find-session.ts';
import { plainJson, plainLine } from '../terminal.ts';
import { problemLine } from '../warnings.ts';

interface Flags extends CommonFlags {
  words?: boolean;
  /** Epoch milliseconds. */
  since?: number;
  session?: string;
  cwd?: string;
  subagents?: boolean;
  technical?: boolean;
  limit?: number;
}

/** Adds `turntail search`. */
export function addSearch(program: Command, withContext: WithContext): void {
  addCommand(program, 'search <query...>', 'find a text in any session, in any case')
    .option('-w, --words', 'find the entries that have every word, in any order')
    .option('--since <date>', 'only from this day on, such as 2026-03-01', parseSince)
    .option('-s, --session <session>', 'only this session')
    .option('--cwd <dir>', 'only the sessions of this directory and those below it')
    .option('--subagents', "also search subagents' sessions")
    .option('--technical', "also search tools' names, inputs and outputs")
    .option('-n, --limit <count>', 'stop after so many hits', parseCount)
    .action((words: string[], flags: Flags) =>
      withContext(flags, async (context) => {
        const { out, err, signal } = context;
        const query = words.join(' ');
        const match = flags.words ? 'words' : 'phrase';
        const { since } = flags;
        const found = flags.session === undefined ? undefined : await findSession(context, flags.session);
        const problems: SessionPage['problems'] = [];
        const steps = searchSteps(found?.reader ?? context.readers, {
          query,
          match,
          session: found?.ref,
          cwd: flags.cwd === undefined ? undefined : resolve(context.cwd, flags.cwd),
          technical: flags.technical,
          subagents: flags.subagents,
          updatedAfter: since === undefined ? undefined : new Date(since - 1).toISOString(),
          onProblem: (problem) => void problems.push(problem),
          signal,
        });

        let [count, skipped] = [0, 0];
        const isForPerson = out.isInteractive && !flags.json;
        const forPerson = isForPerson ? (await import('../hit-lines.ts')).hitRenderer(query, match, out) : undefined;
        const render = forPerson ?? (flags.json ? plainJson : fieldsOf);
        searching: for await (const step of steps) {
          skipped += step.skipped;
          for (const hit of step.hits) {
            // A session that was updated since then may have begun long before.
            if (since !== undefined && hit.timestamp && Date.parse(hit.timestamp) < since) continue;
            await out.print(render(hit));
            if (++count === flags.limit) break searching;
          }
        }
        for (const problem of problems) await err.print(err.paint.yellow(problemLine(problem)));
        if (skipped) await err.print(err.paint.yellow(`${skipped} sessions or records could not be read.`));
        if (!count && problems.some(({ sideFile }) => !sideFile))
          throw new HistoryError('corrupt', 'Nothing matches in the sessions that could be read.');
        if (!count) await err.print(['No matches.', ...widerSearches(query, flags)].join(' '));
        else if (isForPerson) await err.print(err.paint.dim('\nOpen a hit with: turntail show SESSION --around ENTRY'));
      }),
    );
}

/** For a pipe: values separated by tabs. */
const fieldsOf = (hit: Hit): string => [hit.provider, hit.session, hit.entry, hit.excerpt].map(plainLine).join('\t');

const widerSearches = (query: string, { words, technical }: Flags): string[] => [
  ...(!words && /\S\s+\S/.test(query) ? ['Add --words to match the words in any order.'] : []),
  ...(technical ? [] : ['Add --technical to search tool calls too.']),
];

/** A day starts at midnight in the system's time zone, as it does for `usage`. */
function parseSince(text: string): number {
  const time = parseIsoTime(text);
  if (time !== undefined) return text.includes('T') ? time : Date.parse(`${text}T00:00`);
  throw new InvalidArgumentError('It must be a date such as 2026-03-01, or a time such as 2026-03-01T09:00Z.');
}
