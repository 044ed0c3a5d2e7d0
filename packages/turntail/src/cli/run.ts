import { HistoryError } from '@turntail/core';
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addDoctor } from './commands/doctor.ts';
import { addExport } from './commands/export.ts';
import { addList } from './commands/list.ts';
import { addPi } from './commands/pi.ts';
import { addSearch } from './commands/search.ts';
import { addServe } from './commands/serve.ts';
import { addShow } from './commands/show.ts';
import { addStats } from './commands/stats.ts';
import { addTail } from './commands/tail.ts';
import { addTrace } from './commands/trace.ts';
import { addTurns } from './commands/turns.ts';
import { addUsage } from './commands/usage.ts';
import { contextOf, type Host } from './context.ts';
import { withRootFlag } from './roots.ts';
import { plain, plainLine, Terminal } from './terminal.ts';

const COMMANDS = [
  addList,
  addShow,
  addTail,
  addServe,
  addSearch,
  addTurns,
  addStats,
  addUsage,
  addTrace,
  addExport,
  addDoctor,
  addPi,
];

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
  for (const add of COMMANDS) add(program, contextOf(host, out, err));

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
