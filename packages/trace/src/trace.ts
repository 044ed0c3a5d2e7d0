import { resolve } from 'node:path';
import {
  type Abortable,
  type Diagnostic,
  HistoryError,
  type Reader,
  type Session,
  type SessionRef,
} from '@turntail/core';
import { defined, quote } from '@turntail/core/provider';
import { type TracePart, tracer } from './build.ts';
import { summarize } from './cache.ts';
import type { Trace } from './model.ts';
import { projectOf } from './project.ts';
import { totalsOf } from './totals.ts';

/** What `trace` takes. */
export interface TraceOptions extends Abortable {
  /** Whose calls to trace: `main`, the default, or the id of a call that launched a subagent. */
  lens?: string;
  /** The project's folder on this machine, in which guessed paths are looked for. Default: the session's directory. */
  root?: string;
  /** The project's files, relative to the root. A target's `fileId` is its index here. */
  files?: readonly string[];
  /** Adds `calls`, which name each event's entry and call. The result then no longer fits the format's schema. */
  calls?: boolean;
  /** Told of the records that had to be skipped, if any were. The trace format has no place for them. */
  onDiagnostics?(diagnostics: Diagnostic[]): void;
}

/** What a session's active branch did to which files. Asking again reads only what has changed. */
export async function trace(reader: Reader, ref: SessionRef, options: TraceOptions = {}): Promise<Trace> {
  const { lens = 'main', files, signal } = checkOptions(options);
  const root = options.root && resolve(options.root);

  async function read(of: SessionRef, folder: string | undefined) {
    const summarizerFor = ({ cwd }: Session) => tracer(projectOf(cwd, folder));
    const summarized = await summarize(reader, of, { about: ['trace', folder], summarizerFor, signal });
    return { ...summarized, base: projectOf(summarized.session.cwd, folder).base };
  }

  const main = await read(ref, root);
  // A subagent's targets are relative to the same folder as its parent's, so that both fit one map.
  const chosen = lens === 'main' ? main : await read(subagentOf(main.whole, lens), root ?? main.base);
  const { id, provider: harness, title, git } = chosen.session;
  const { events, marks, calls, model, startedAt, endedAt } = chosen.whole;
  const about = { id, harness, model, title, cwd: chosen.base, commit: git?.commit, startedAt, endedAt };
  const session = defined({ ...about, eventCount: events.length });
  const traced: Trace = { version: 1, session, events, marks, stats: totalsOf(events, marks) };
  if (options.calls) traced.calls = calls;
  if (files) numberFiles(traced, files);
  if (chosen.diagnostics.length > 0) options.onDiagnostics?.(chosen.diagnostics);
  return traced;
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

function subagentOf({ launches }: TracePart, lens: string): string {
  const launch = launches.find(([call]) => call === lens);
  if (launch?.[1]) return launch[1];
  if (launch) {
    throw new HistoryError('not_found', `The store has no session for the subagent that ${quote(lens)} launched.`);
  }
  const lenses = [
    'main',
    ...launches
      .slice(-5)
      .reverse()
      .map(([call]) => call),
  ]
    .map(quote)
    .join(', ');
  throw new HistoryError('not_found', `No call ${quote(lens)} launched a subagent in this session. Try ${lenses}.`);
}

function numberFiles({ events, stats }: Trace, files: readonly string[]): void {
  const ids = new Map(files.map((file, index) => [file.replaceAll('\\', '/').replace(/^\.\//, ''), index]));
  for (const target of events.flatMap(({ targets }) => targets)) {
    if (ids.has(target.path)) target.fileId = ids.get(target.path);
  }
  stats.filesInRepo = files.length;
}
