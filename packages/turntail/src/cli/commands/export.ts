import { resolve } from 'node:path';
import { type Bounds, type Diagnostic, HistoryError } from '@turntail/core';
import { type ExportOptions, entryJsonSchema, exportAll, exportSession, FORMATS, type Format } from '@turntail/export';
import { type Command, Option } from 'commander';
import { addCommand, type CommonFlags, type Context, type WithContext } from '../context.ts';
import { readState, writeState } from '../export-state.ts';
import { findSession } from '../find-session.ts';
import { plain, plainJson, plainJsonText } from '../terminal.ts';
import { problemLine, warnOfSkips } from '../warnings.ts';

interface Flags extends CommonFlags {
  format?: Format;
  all?: boolean;
  state?: string;
  conversation?: boolean;
  reasoning?: boolean;
  whole?: boolean;
  schema?: boolean;
}

const MIB = 1024 * 1024;
const PROGRESS_MS = 100;

/** The default bounds suit a page on a screen. An export should lose nothing, so these are as wide as a record. */
const WIDE: Partial<Bounds> = {
  pageBytes: 256 * MIB,
  entryBytes: 128 * MIB,
  textBytes: 64 * MIB,
  toolInputBytes: 64 * MIB,
  toolOutputBytes: 64 * MIB,
  diffBytes: 64 * MIB,
  toolsPerEntry: 4096,
  blocksPerEntry: 8192,
};

/** Adds `turntail export`. */
export function addExport(program: Command, withContext: WithContext): void {
  addCommand(program, 'export [session]', 'write out a whole session, or every session')
    .addOption(new Option('-f, --format <format>', 'the format; md by default').choices(FORMATS))
    .option('--all', "every session, subagents' too, as NDJSON rows")
    .option('--state <file>', 'with --all: write only what has changed since the last run with this file')
    .option('--conversation', 'leave out tool calls')
    .option('--reasoning', "include the model's readable reasoning")
    .option('--whole', 'clip nothing, and read the long outputs that the agent kept in files of their own')
    .option('--schema', 'print the JSON Schema of an entry instead')
    .action((name: string | undefined, flags: Flags) =>
      withContext(flags, (context) => write(context, name, flags), { bounds: WIDE, reasoning: flags.reasoning }),
    );
}

async function write(context: Context, name: string | undefined, flags: Flags): Promise<void> {
  const { readers, out, err, signal } = context;
  if (flags.schema) return out.print(plainJson(entryJsonSchema(), 2));
  const format = formatOf(name, flags);
  const statePath = flags.state === undefined ? undefined : resolve(context.cwd, flags.state);
  const state = statePath === undefined ? undefined : readState(statePath);
  const failures: string[] = [];
  const skips: { diagnostics: Diagnostic[]; where: string }[] = [];
  const options: ExportOptions = {
    view: flags.conversation ? 'conversation' : 'full',
    whole: flags.whole,
    signal,
    onProgress: progress(context),
    onDiagnostics: (diagnostics, { provider, id }) => skips.push({ diagnostics, where: `${provider} session ${id}` }),
  };

  async function start(): Promise<AsyncIterable<string>> {
    if (!flags.all) {
      const { reader, ref } = await findSession(context, name);
      return exportSession(reader, ref, { ...options, format });
    }
    return exportAll(readers, {
      ...options,
      state,
      async onProblem(problem) {
        if (problem.sideFile) await err.print(err.paint.yellow(problemLine(problem)));
        else failures.push(`\n  ${problemLine(problem)}`);
      },
    });
  }

  // A terminal must not act on the text, while a file or a pipe gets it as it is.
  const forTerminal = format === 'md' ? plain : plainJsonText;
  try {
    for await (const chunk of await start()) await out.write(out.isInteractive ? forTerminal(chunk) : chunk);
  } finally {
    err.status('');
  }
  if (statePath && state) {
    await out.commit();
    writeState(statePath, state);
  }
  for (const { diagnostics, where } of skips) await warnOfSkips(err, diagnostics, where);
  if (!failures.length) return;
  throw new HistoryError('corrupt', `The export has all but these, which could not be read whole:${failures.join('')}`);
}

function formatOf(name: string | undefined, { format, all, json, state }: Flags): Format {
  const refuse = (message: string) => new HistoryError('invalid_argument', message);
  if (json && format === 'md') throw refuse('Give either --json or --format md, not both.');
  if (!all && state !== undefined) throw refuse('--state goes with --all.');
  if (!all) return format ?? (json ? 'json' : 'md');
  if (name !== undefined) throw refuse('Give either a session or --all, not both.');
  if (format && format !== 'ndjson') throw refuse(`--all writes only ndjson. Name a session to get it as ${format}.`);
  return 'ndjson';
}

/** There is progress only while the export goes to a file. From a pipe, it usually ends up on the same screen. */
function progress({ out, err }: Context): ExportOptions['onProgress'] {
  if (!out.isFile) return undefined;
  let shownAt = -Infinity;
  return ({ sessions, entries }) => {
    if (performance.now() - shownAt < PROGRESS_MS) return;
    shownAt = performance.now();
    err.status(`Exporting session ${sessions}, entry ${entries.toLocaleString('en-US')}…`);
  };
}
