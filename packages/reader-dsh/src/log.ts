import type { AnyJournal } from '@turntail/core/jsonl';
import type { Compression } from '@turntail/core/zstd';

/** A session's file, compressed or not. */
export type Log<R> = AnyJournal<R>;

/** dsh appends to a log in zstd frames, unless it is configured to write plain lines. */
export const COMPRESSION: Compression = { extension: '.zstd', layout: 'frames' };

/** Whether a log is in zstd frames. */
export const isCompressed = (path: string): boolean => path.endsWith(COMPRESSION.extension);
