import {
  type Abortable,
  type Diagnostic,
  HistoryError,
  type Reader,
  type Session,
  type SessionRef,
  type View,
} from '@turntail/core';
import { checkRef, checkView, sourceOf } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import { contentOf } from './content.ts';
import { toJson, toNdjson } from './json.ts';

/** Loading the Markdown parser takes as long as reading a page, so it waits for the first document. */
async function* toMarkdown(...content: Parameters<typeof toJson>): AsyncGenerator<string> {
  yield* (await import('./markdown.ts')).toMarkdown(...content);
}

const WRITERS = {
  md: { write: toMarkdown, contentType: 'text/markdown; charset=utf-8' },
  json: { write: toJson, contentType: 'application/json' },
  ndjson: { write: toNdjson, contentType: 'application/x-ndjson' },
};

/** What a session can be exported as. */
export type Format = keyof typeof WRITERS;

/** Every format. */
export const FORMATS = Object.keys(WRITERS) as readonly Format[];

/** What `exportSession` takes. */
export interface ExportOptions extends Abortable {
  /** Default `md`. */
  format?: Format;
  /** Default `full`. */
  view?: View;
  /** Clips nothing, and reads the outputs that the agent spilled to files. It is still streamed, an entry at a time. */
  whole?: boolean;
  /** Called as each entry is read, with the counts so far. */
  onProgress?(progress: { sessions: number; entries: number }): void;
  /** Told of the records that had to be skipped, once for each session that has any. The document names them too. */
  onDiagnostics?(diagnostics: Diagnostic[], session: Session): void;
}

/** A document that is read from the store as it is iterated, in chunks of whole lines. It needs no closing. */
export interface Export extends AsyncIterable<string> {
  readonly contentType: string;
  /** Only ASCII letters, digits, `_`, `-` and the dot of its extension, so that it is safe in a header or a path. */
  readonly fileName: string;
}

/**
 * Exports a session's active branch, within the reader's bounds unless it is `whole`. A wrong argument or a missing session
 * rejects here, before there is anything to send.
 */
export async function exportSession(reader: Reader, ref: SessionRef, options: ExportOptions = {}): Promise<Export> {
  const { format = 'md', whole, signal, onProgress } = options;
  if (!FORMATS.includes(format)) {
    throw new HistoryError('invalid_argument', `format must be one of ${FORMATS.join(', ')}, not ${quote(format)}.`);
  }
  const { provider } = sourceOf(reader);
  const view = checkView(options.view);
  const target = checkRef(ref);
  const session = await reader.session(target, { signal });
  // The entries are read by id, since a directory may have another current session by then.
  const pinned = 'id' in target || 'path' in target ? target : { id: session.id, cwd: target.cwd };

  function read() {
    let entries = 0;
    const onDiagnostics = (diagnostics: Diagnostic[]) => options.onDiagnostics?.(diagnostics, session);
    return contentOf(reader, pinned, { view, whole, signal, onDiagnostics }, () =>
      onProgress?.({ sessions: 1, entries: ++entries }),
    );
  }

  const { write, contentType } = WRITERS[format];
  return {
    contentType,
    fileName: `${`${provider}-${session.id}`.replace(/[^\w-]/g, '_').slice(0, 128)}.${format}`,
    [Symbol.asyncIterator]: () => write(session, read()),
  };
}
