import { resolve } from 'node:path';
import { type Abortable, type Diagnostic, HistoryError, type Reader, type SessionRef } from '@turntail/core';
import { quote } from '@turntail/core/provider';
import { type BuiltTrace, buildTrace } from './build.ts';
import { cachedAnswer } from './cache.ts';
import type { Trace } from './model.ts';

/** What `trace` takes. */
export interface TraceOptions extends Abortable {
  /** Whose calls to trace: `main`, the default, or the id of a call that launched a subagent. */
  lens?: string;
  /** The project's folder on this machine, in which guessed paths are looked for. Default: the session's directory. */
  root?: string;
  /** The project's files, relative to the root. A target's `fileId` is its index here. */
  files?: readonly string[];
  /** Told of the records that had to be skipped, if any were. The trace format has no place for them. */
  onDiagnostics?(diagnostics: Diagnostic[]): void;
}

/** What a session's active branch did to which files. Asking again costs a change check while it is unchanged. */
export async function trace(reader: Reader, ref: SessionRef, options: TraceOptions = {}): Promise<Trace> {
  const { lens = 'main', files, signal } = checkOptions(options);
  const root = options.root && resolve(options.root);
  const build = (of: SessionRef, folder: string | undefined): Promise<BuiltTrace> =>
    cachedAnswer(reader, of, {
      about: ['trace', folder],
      answer: (session) => buildTrace(session, folder, signal),
      signal,
    });

  const main = await build(ref, root);
  // A subagent's targets are relative to the same folder as its parent's, so that both fit one map.
  const built = lens === 'main' ? main : await build(subagentOf(main, lens), root ?? main.trace.session.cwd);
  if (files) numberFiles(built.trace, files);
  if (built.diagnostics.length > 0) options.onDiagnostics?.(built.diagnostics);
  return built.trace;
}

function checkOptions(options: TraceOptions): TraceOptions {
  for (const name of ['lens', 'root'] as const) {
    const value = options[name];
    if (value === undefined || (typeof value === 'string' && value && !value.includes('\0'))) continue;
    throw new HistoryError('invalid_argument', `${name} must be a non-empty string with no NUL, not ${quote(value)}.`);
  }
  const { files = [] } = options;
  if (Array.isArray(files) && files.every((file) => typeof file === 'string')) return options;
  throw new HistoryError('invalid_argument', 'files must be an array of paths, relative to the root.');
}

function subagentOf({ launches }: BuiltTrace, lens: string): string {
  const launch = launches.find(([call]) => call === lens);
  if (launch?.[1]) return launch[1];
  if (launch) {
    throw new HistoryError('not_found', `The store has no session for the subagent that ${quote(lens)} launched.`);
  }
  const lenses = ['main', ...launches.slice(0, 5).map(([call]) => call)].map(quote).join(', ');
  throw new HistoryError('not_found', `No call ${quote(lens)} launched a subagent in this session. Try ${lenses}.`);
}

function numberFiles({ events, stats }: Trace, files: readonly string[]): void {
  const ids = new Map(files.map((file, index) => [file.replaceAll('\\', '/').replace(/^\.\//, ''), index]));
  for (const target of events.flatMap(({ targets }) => targets)) {
    if (ids.has(target.path)) target.fileId = ids.get(target.path);
  }
  stats.filesInRepo = files.length;
}
