import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { HistoryError, type Reader, type ReaderOptions, type SessionPage } from '@turntail/core';
import { listSessions } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import { type Command, InvalidArgumentError } from 'commander';
import { createHistory } from '../history.ts';
import type { Output, Terminal } from './terminal.ts';

/** The process, as far as the command line knows it. */
export interface Host {
  stdout: Output;
  stderr: Output;
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** Ends a command that would run on. */
  signal?: AbortSignal;
}

/** The flags that every command takes. */
export interface CommonFlags {
  provider?: string;
  home?: string;
  json?: boolean;
}

/** What a command works with. */
export interface Context {
  /** Every reader, or the one that `--provider` names. */
  readers: Reader[];
  sessions: Reader['sessions'];
  /** The folder that `--home` names. */
  home?: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  out: Terminal;
  err: Terminal;
  signal: AbortSignal;
}

/** Adds a command, with the common flags. */
export function addCommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option('-p, --provider <name>', "read only this agent's sessions")
    .option('--home <dir>', 'look in this home folder, and ignore the environment')
    .option('--json', 'print JSON');
}

/** Runs a command's body, and releases its readers. */
export type WithContext = (
  flags: CommonFlags,
  body: (context: Context) => Promise<void>,
  options?: Pick<ReaderOptions, 'bounds' | 'reasoning'>,
) => Promise<void>;

/** Makes the function through which commands reach the stores and the terminal. */
export function contextOf(host: Host, out: Terminal, err: Terminal): WithContext {
  return async (flags, body, options) => {
    const home = flags.home === undefined ? undefined : resolve(host.cwd, flags.home);
    if (home && !isFolder(home)) throw new HistoryError('invalid_argument', `--home ${quote(home)} is not a folder.`);
    const history = createHistory({ ...options, ...(home ? { home } : { env: host.env }) });
    try {
      const readers = flags.provider === undefined ? history.readers : [history.reader(flags.provider)];
      const sources = readers.map(({ source }) => source);
      const signal = AbortSignal.any([out.broken, ...(host.signal ? [host.signal] : [])]);
      const sessions: Reader['sessions'] = (options): Promise<SessionPage> =>
        listSessions(sources, Infinity, { ...options, signal });
      await body({ readers, sessions, home, cwd: host.cwd, env: host.env, out, err, signal });
    } finally {
      history.close();
    }
  };
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Parses a flag that counts something. */
export function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number of at least 1.');
}
