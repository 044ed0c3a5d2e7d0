import { type Diagnostic, HistoryError, type Reader, type SessionFilter, type SessionPage } from '@turntail/core';
import { checkView, readerSet } from '@turntail/core/internal';
import { changedRows, checkStateOptions, type ExportState } from './changes.ts';
import { contentOf } from './content.ts';
import { toNdjson } from './json.ts';
import type { Export, ExportOptions } from './session.ts';

/** What `exportAll` takes. Unlike in a listing, `subagents` defaults to true. */
export interface ExportAllOptions extends Omit<ExportOptions, 'format'>, SessionFilter {
  /**
   * Makes it an export of what has changed since the exports that this map describes. The map is brought up to date as the
   * rows are taken: store it once they are safely written. Start with an empty one.
   */
  state?: ExportState;
  /** Told of each store, session or side file that cannot be read, while the export goes on. Without it, a store or session throws. */
  onProblem?(problem: SessionPage['problems'][number] & { session?: string }): void | Promise<void>;
}

/** Exports every session of some readers as NDJSON rows, one session after another. */
export function exportAll(readers: readonly Reader[], options: ExportAllOptions = {}): Export {
  const { cwd, descendants, subagents = true, parent, whole, state, signal, onProgress, onProblem = raise } = options;
  if (!Array.isArray(readers)) throw new HistoryError('invalid_argument', 'Expected an array of readers.');
  const set = readerSet(readers);
  const view = checkView(options.view);
  if (state !== undefined) checkStateOptions(state, options);

  async function* rows(): AsyncGenerator<string> {
    const progress = { sessions: 0, entries: 0 };
    const onEntry = () => {
      progress.entries++;
      onProgress?.({ ...progress });
    };
    for (const reader of readers) {
      // The listing is read in one go. It is ordered by last update, so paging would miss a session that is updated meanwhile.
      const { found, problems } = await set.listAll(reader, { cwd, descendants, subagents, parent, signal });
      for (const problem of problems) await onProblem(problem);
      for (const { session, ref } of found) {
        progress.sessions++;
        try {
          const onDiagnostics = (diagnostics: Diagnostic[]) => options.onDiagnostics?.(diagnostics, session);
          yield* state
            ? changedRows({ reader, session, ref }, { state, signal, onDiagnostics, onEntry })
            : toNdjson(session, contentOf(reader, ref, { view, whole, signal, onDiagnostics }, onEntry));
        } catch (error) {
          if (!(error instanceof HistoryError)) throw error;
          await onProblem({ provider: reader.provider, session: session.id, code: error.code, message: error.message });
        }
      }
    }
  }

  return { contentType: 'application/x-ndjson', fileName: 'sessions.ndjson', [Symbol.asyncIterator]: rows };
}

const raise: NonNullable<ExportAllOptions['onProblem']> = ({ code, message, sideFile }) => {
  if (!sideFile) throw new HistoryError(code, message);
};
