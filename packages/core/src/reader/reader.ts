import type { Diagnostic } from '../model/diagnostics.ts';
import type { Entry } from '../model/entry.ts';
import { HistoryError } from '../model/errors.ts';
import type { Abortable, Paged } from '../model/options.ts';
import type { Page, View } from '../model/page.ts';
import type { Session, SessionFilter, SessionLocation, SessionPage, SessionRef } from '../model/session.ts';
import type { Source } from '../walk/source.ts';

/** Which text to read. */
export interface TextRequest extends Abortable {
  /** An entry's id, or a search hit's anchor, which is quicker to reach. */
  entry: string;
  /** The id of one of its calls, to read a part of that call. */
  tool?: string;
  /**
   * With `tool`: its `output`, which is the default, its `input` as JSON, or its `diff`, which is all of its changes as one
   * patch. Without `tool`, `output` is what a shell escape printed, and the default is the entry's text.
   */
  part?: 'output' | 'input' | 'diff';
  /** In UTF-16 units: the length of what is already held, or the last piece's `next`. Default 0. */
  offset?: number;
}

/** At most `textBytes` of a text. */
export interface TextPiece {
  text: string;
  /** The offset of the next piece, or null after the last. */
  next: number | null;
  /** The whole text's length, in UTF-16 units. */
  length: number;
  /** Set where the agent stored only part of the text, so that even the last piece does not complete it. */
  partial?: true;
}

/** Which image to read. */
export interface ImageRequest extends Pick<TextRequest, 'entry' | 'tool' | 'signal'> {
  /** Its place in the `images` of the prompt or the call. */
  index: number;
}

/** An image's bytes. Both fields are as the store has them: nothing checks that they agree. */
export interface ImageData {
  mediaType: string;
  data: Uint8Array;
}

/** How to read a whole session. */
export interface EntriesOptions extends Abortable {
  view?: View;
  order?: 'oldest' | 'newest';
  /** Clips nothing, and reads the outputs that the agent spilled to files. An entry is then as large as its records. */
  whole?: boolean;
  /**
   * Told of what had to be skipped, as a page's `diagnostics` are, if anything was. In `oldest` order it is called once,
   * before the first entry. In `newest` order it is called with the counts so far, whenever they grow.
   */
  onDiagnostics?(diagnostics: Diagnostic[]): void;
}

/** Reads one agent's store. It never writes to it. */
export interface Reader {
  readonly provider: string;
  /** Most recently updated first, archived ones included. `limit` defaults to 50. */
  sessions(options?: SessionFilter & Paged): Promise<SessionPage>;
  /** What is known about one session, without reading its conversation. With `latest`, it reads the end for a card. */
  session(ref: SessionRef, options?: Pick<SessionFilter, 'latest'> & Abortable): Promise<Session>;
  /**
   * The newest page, or the one that `cursor` names, or a window `around` an entry's id or a search hit's anchor.
   * `limit` defaults to 80.
   */
  page(ref: SessionRef, options?: { view?: View; around?: string } & Paged): Promise<Page>;
  /** The whole session, in memory that does not grow with its bytes. `order` defaults to `oldest`. */
  entries(ref: SessionRef, options?: EntriesOptions): AsyncIterable<Entry>;
  /** A piece of an entry's text, or of a call's output, input or diff, as it was before clipping. */
  text(ref: SessionRef, options: TextRequest): Promise<TextPiece>;
  /** One image of a prompt or a call, of at most `imageBytes`. The reader must have been created with `images: true`. */
  image(ref: SessionRef, options: ImageRequest): Promise<ImageData>;
  /** Where a session is stored, and the command that resumes it. It runs nothing, and `redact` is not applied to it. */
  locate(ref: SessionRef, options?: Abortable): Promise<SessionLocation>;
  /** What the feed and the other packages build on. */
  readonly source: Source;
  /** Releases what the reader holds open. A later call opens it again. */
  close(): void;
}

/** A reader's source, once it is known to speak this release's protocol. */
export function sourceOf(reader: Reader): Source {
  const protocol: unknown = reader?.source?.protocol;
  if (protocol === 1) return reader.source;
  throw new HistoryError(
    'invalid_argument',
    protocol === undefined
      ? 'Expected a reader, such as the result of claude() or history.reader(name).'
      : `This reader speaks protocol ${protocol} and this package speaks protocol 1. Upgrade the older of the two.`,
  );
}
