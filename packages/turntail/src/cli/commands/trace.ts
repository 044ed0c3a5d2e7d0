import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Diagnostic, HistoryError } from '@turntail/core';
import { quote } from '@turntail/core/provider';
import { trace } from '@turntail/trace';
import type { Command } from 'commander';
import { addCommand, type CommonFlags, ROOT_HELP, type WithContext } from '../context.ts';
import { findSession } from '../find-session.ts';
import { plainJson } from '../terminal.ts';
import { warnOfSkips } from '../warnings.ts';

type Flags = CommonFlags & { lens: string; files?: string; calls?: boolean };

const DESCRIPTION = "print the files that a session touched, as JSON in mindwalk's trace format";
const TRACE_ROOT_HELP = `${ROOT_HELP}. A plain <dir> is the project's folder, by default the session's directory`;

/** Adds `turntail trace`. */
export function addTrace(program: Command, withContext: WithContext): void {
  addCommand(program, 'trace [session]', DESCRIPTION, TRACE_ROOT_HELP)
    .option('--lens <call>', 'trace the subagent that the call with this id launched', 'main')
    .option('--files <list>', "a file that lists the project's files, one on each line, as git ls-files does")
    .option('--calls', "add the ids of each event's entry and call, which the format has no place for")
    .action((name: string | undefined, flags: Flags) =>
      withContext({ ...flags, takesProjectRoot: true }, async (context) => {
        const { cwd, projectRoot, out, err, signal } = context;
        const files = flags.files === undefined ? undefined : await readList(resolve(cwd, flags.files));
        const { reader, ref } = await findSession(context, name);
        const skipped: Diagnostic[] = [];
        const onDiagnostics = (diagnostics: Diagnostic[]) => skipped.push(...diagnostics);
        const { lens, calls } = flags;
        const traced = await trace(reader, ref, { lens, calls, root: projectRoot, files, signal, onDiagnostics });
        await out.print(plainJson(traced, out.isInteractive && !flags.json ? 2 : 0));
        await warnOfSkips(err, skipped);
      }),
    );
}

async function readList(path: string): Promise<string[]> {
  const list = await readFile(path, 'utf8').catch((cause: NodeJS.ErrnoException) => {
    const message = `--files ${quote(path)} cannot be read (${cause.code}). Make one with: git ls-files -z > files.txt`;
    throw new HistoryError('invalid_argument', message, { cause });
  });
  return list.split(list.includes('\0') ? '\0' : /\r?\n/).filter(Boolean);
}
