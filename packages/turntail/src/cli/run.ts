import { HistoryError } from '@turntail/core';
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { contextOf, type Host } from './context.ts';
import { addExamples } from './examples.ts';
import { withRootFlag } from './roots.ts';
import { plain, plainLine, Terminal } from './terminal.ts';

/** By name, in the order of the help. A command's code, and the packages that it uses, are loaded only when needed. */
const COMMANDS = {
  list: async () => (await import('./commands/list.ts')).addList,
  show: async () => (await import('./commands/show.ts')).addShow,
  tail: async () => (await import('./commands/tail.ts')).addTail,
  serve: async () => (await import('./commands/serve.ts')).addServe,
  search: async () => (await import('./commands/search.ts')).addSearch,
  turns: async () => (await import('./commands/turns.ts')).addTurns,
  stats: async () => (await import('./commands/stats.ts')).addStats,
  usage: async () => (await import('./commands/usage.ts')).addUsage,
  trace: async () => (await import('./commands/trace.ts')).addTrace,
  export: async () => (await import('./commands/export.ts')).addExport,
  doctor: async () => (await import('./commands/doctor.ts')).addDoctor,
  pi: async () => (await import('./commands/pi.ts')).addPi,
};

/** Runs the command line, and gives its exit code: 1 when a store cannot be read, and 2 for a wrong argument. */
export async function run(args: string[], host: Host): Promise<number> {
  const [out, err] = [new Terminal(host.stdout, host.env), new Terminal(host.stderr, host.env)];
  const program = new Command('turntail')
    .description('Read and follow the conversations that coding agents leave on disk.')
    .version(manifest.version)
    .showHelpAfterError('Add --help to see the usage.')
    .configureOutput({
      writeOut: (text) => host.stdout.write(text),
      writeErr: (text) => host.stderr.write(plain(text)),
    })
    .exitOverride();
  const named = Object.entries(COMMANDS).find(([name]) => name === args[0]);
  for (const load of named ? [named[1]] : Object.values(COMMANDS)) (await load())(program, contextOf(host, out, err));
  addExamples(program);

  try {
    await program.parseAsync(args, { from: 'user' });
    await out.flush();
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    // Whoever was reading, such as `head`, has all that they want.
    if (host.signal?.aborted || out.broken.reason?.code === 'EPIPE') return 0;
    if (out.broken.aborted) {
      await err.print(`turntail: The output could not be written: ${plainLine(String(out.broken.reason?.message))}`);
      return 1;
    }
    if (!(error instanceof HistoryError)) throw error;
    await err.print(`turntail: ${plain(withRootFlag(error.message))}`);
    return error.code === 'invalid_argument' || error.code === 'unknown_provider' ? 2 : 1;
  }
}
