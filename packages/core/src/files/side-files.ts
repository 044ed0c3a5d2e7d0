// Many agents keep a session's directory, title or subagents in a small file beside it. The session can be read without
// that file, so its damage is no failure, but a listing names it.
import { basename } from 'node:path';
import { type ErrorCode, HistoryError, quote } from '../model/errors.ts';
import { type Files, mayExist, readRange, SMALL_FILE_BYTES, statOf } from './confined.ts';
import { dependOn } from './dependencies.ts';
import { explain, isAbsence } from './system-errors.ts';
import { mayBeSaving } from './time-step.ts';

/** A JSON document that is cut short starts so, and one that was overwritten with something else seldom does. */
const START_OF_JSON = /^\s*([[{]|$)/;

/** How a side file is read. */
export interface SideFileOptions {
  /** A larger file is `too_large`. By default, 256 KiB. */
  maxBytes?: number;
  /** For a file that is not JSON. It throws if the text is malformed. */
  parse?(text: string): unknown;
}

/** Reads the side files of one session, and remembers those that exist but could not be read. */
export class SideFiles {
  /** Why each file could not be read the last time, by its path. */
  readonly errors: Map<string, HistoryError> = new Map();
  readonly #files: Files;
  readonly #effect: string;

  /** `effect` ends each error's message, and says what is missing without the file. */
  constructor(files: Files, effect = 'Sessions may lack what it holds, such as a directory or title.') {
    this.#files = files;
    this.#effect = effect;
  }

  /**
   * What `decode` makes of a file's value. Undefined if the file is absent or being saved, and also, with an entry in
   * `errors`, if it is unreadable, too large or malformed, or `decode` gives undefined.
   */
  read<T>(path: string, decode: (value: unknown) => T | undefined, options: SideFileOptions = {}): T | undefined {
    this.errors.delete(path);
    const text = this.#textOf(path, options.maxBytes ?? SMALL_FILE_BYTES);
    if (text === undefined) return undefined;
    let value: unknown;
    try {
      value = (options.parse ?? JSON.parse)(text);
    } catch {
      // The parser's message is dropped, since it quotes the file.
      if ((options.parse || START_OF_JSON.test(text)) && isBeingSaved(path)) return undefined;
      return this.#fail(path, 'corrupt', `${quote(path)} is damaged. Repair or remove it.`);
    }
    const decoded = decode(value);
    if (decoded !== undefined || (text === '' && isBeingSaved(path))) return decoded;
    return this.#fail(path, 'unsupported_format', `${quote(path)} is not in a format that we know.`);
  }

  #textOf(path: string, maxBytes: number): string | undefined {
    try {
      // Most side files are absent, and this costs less than an error does.
      if (!mayExist(path)) return undefined;
      const stats = this.#files.inspect(path);
      if (stats.size <= maxBytes) return new TextDecoder().decode(readRange(path, stats, 0, stats.size));
      return this.#fail(path, 'too_large', `${quote(path)} is larger than the ${maxBytes} bytes that are read of it.`);
    } catch (thrown) {
      const error = explain(thrown, path);
      return isAbsence(error) || error.code === 'busy' ? undefined : this.#fail(path, error.code, error.message);
    }
  }

  #fail(path: string, code: ErrorCode, cause: string): undefined {
    const error = new HistoryError(code, `${cause} ${this.#effect}`);
    this.errors.set(path, Object.assign(error, { sideFile: basename(path) }));
    return undefined;
  }
}

function isBeingSaved(path: string): boolean {
  const stats = statOf(path);
  if (stats && !mayBeSaving(stats)) return false;
  // If the save never ends, no further write will make a feed look again.
  dependOn(path, 'unseen');
  return true;
}
