import type { ReaderOptions } from '../../model/options.ts';
import { defineReader } from '../../reader/define-reader.ts';
import type { Reader } from '../../reader/reader.ts';
import { fileStore } from './file-store.ts';
import type { JsonlProvider } from './legacy.ts';
import type { Format, JsonlFormat, StoredFormat } from './provider.ts';

/** Makes the reader factory of an agent that keeps each session in a file of JSON lines. */
export function defineJsonlReader<R, F>(format: JsonlFormat<R, F>): (options?: ReaderOptions) => Reader;
/** Makes the reader factory of an agent that keeps some or all of its sessions compressed, or as JSON documents. */
export function defineJsonlReader<R, F>(format: StoredFormat<R, F>): (options?: ReaderOptions) => Reader;
/** @deprecated Rename `outline` to `summary`. */
export function defineJsonlReader<R, F>(format: JsonlProvider<R, F>): (options?: ReaderOptions) => Reader;
export function defineJsonlReader<R, F>(given: Format<R, F> | JsonlProvider<R, F>) {
  // A copy would lose the methods of a format that is an instance of a class.
  const format: Format<R, F> = 'outline' in given ? Object.create(given, { summary: { value: given.outline } }) : given;
  return defineReader({ ...given, connect: (settings) => fileStore(format, settings) });
}
