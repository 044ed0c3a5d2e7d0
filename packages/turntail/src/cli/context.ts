import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { HistoryError, type Reader, type ReaderOptions } from '@turntail/core';
import { type ReaderSet, readerSet } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import { type Command, InvalidArgumentError } from 'commander';
import { createReaders } from './readers.ts';
import { namesStore, parseRoots } from './roots.ts';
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
  provider?: string[];
  home?: string;
  /** Each is `PROVIDER=DIR`. */
  root?: string[];
  json?: boolean;
  redact?: boolean;
}

/** What a command works with. */
export interface Context {
  /** Every reader, or those that `--provider` names. */
  readers: Reader[];
  /** The same readers, for listing and finding. */
  set: ReaderSet;
  /** The folder that `--home` names, or else the user's. */
  home: string;
  /** The plain folder that `--root` names, for a command that takes one. */
  projectRoot?: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  out: Terminal;
  err: Terminal;
  signal: AbortSignal;
}

/** What `--root` does. */
export const ROOT_HELP = "read this agent's store from here instead of its usual place; may be repeated";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Adds a command, with the common flags. */
export function addCommand(program: Command, usage: string, description: string, rootHelp = ROOT_HELP): Command {
  return program
    .command(usage)
    .description(description)
    .option('-p, --provider <name>', "read only this agent's sessions; may be repeated", collect)
    .option('--home <dir>', 'look in this home folder, and ignore the environment')
    .option('--root <provider=dir>', rootHelp, collect)
    .option('--redact', 'hide common keys, tokens and passwords; it may miss some')
    .option('--json', 'print JSON');
}

/** Runs a command's body, and releases its readers. */
export type WithContext = (
  flags: CommonFlags & { /** Whether `--root` may also be a plain folder. */ takesProjectRoot?: boolean },
  body: (context: Context) => Promise<void>,
  options?: Pick<ReaderOptions, 'bounds' | 'reasoning' | 'images'>,
) => Promise<void>;

/** Makes the function through which commands reach the stores and the terminal. */
export function contextOf(host: Host, out: Terminal, err: Terminal): WithContext {
  return async (flags, body, options) => {
    const home = flags.home === undefined ? undefined : resolve(host.cwd, flags.home);
    if (home && !isFolder(home)) throw new HistoryError('invalid_argument', `--home ${quote(home)} is not a folder.`);
    // A project's folder may have `=` in its name, so one that exists is never taken for a store.
    const isProject = (value: string) =>
      flags.takesProjectRoot && (!namesStore(value) || isFolder(resolve(host.cwd, value)));
    const project = flags.root?.findLast(isProject);
    const projectRoot = project === undefined ? undefined : resolve(host.cwd, project);
    const roots = await parseRoots(flags.root?.filter((value) => !isProject(value)) ?? [], host.cwd, home ?? homedir());
    const redact = flags.redact ? (await import('../secrets.ts')).redactSecrets : undefined;
    const place = home ? { home } : { env: host.env };
    const readers = await createReaders(flags.provider, { ...options, ...place, roots, redact });
    try {
      const signal = AbortSignal.any([out.broken, ...(host.signal ? [host.signal] : [])]);
      await body({
        readers,
        set: readerSet(readers),
        home: home ?? homedir(),
        projectRoot,
        cwd: host.cwd,
        env: host.env,
        out,
        err,
        signal,
      });
    } finally {
      for (const reader of readers) reader.close();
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
