import type { Scan } from '../../provider/scan.ts';
import type { AnyJournal } from '../jsonl/any-journal.ts';
import { Journal } from '../jsonl/journal.ts';
import type { Storage } from '../jsonl/storage.ts';
import { CompressedJournal } from './compressed-journal.ts';
import { FrameJournal } from './frame-journal.ts';
import { createZstdMemory, type ZstdOptions } from './memory.ts';
import { WindowSummary } from './window-summary.ts';

const DEFAULT_WINDOW_BYTES = 128 * 1024;

/** Which of an agent's files are compressed, and how. */
export interface Compression {
  /** How their names end. Any other file is read as plain lines. */
  extension: string;
  /** `frames` if the agent appends lines in frames, and `whole` if it compresses a file once that is finished. */
  layout: 'frames' | 'whole';
}

/** What `zstd` takes. */
export interface ZstdStorageOptions extends Compression {
  /**
   * How much of each end of a file is searched for facts. Default 128 KiB. Of a file that was compressed whole,
   * only the head is searched.
   */
  windowBytes?(path: string): number;
}

/** Opens a journal, compressed or not. */
export async function openJournal<R>(
  path: string,
  { extension, layout }: Compression,
  options: ZstdOptions<R>,
  scan: Scan,
): Promise<AnyJournal<R>> {
  if (!path.endsWith(extension)) return new Journal(path, options);
  return layout === 'frames' ? FrameJournal.open(path, options, scan) : new CompressedJournal(path, options);
}

/** The `storage` of an agent that compresses its journals with Zstandard. */
export function zstd<F>({ windowBytes = () => DEFAULT_WINDOW_BYTES, ...compression }: ZstdStorageOptions): Storage<F> {
  return {
    isCostlyToSummarize: true,
    connect({ bounds }) {
      const memory = createZstdMemory(bounds.recordBytes);
      return {
        async open(path, options, rules, scan) {
          const journal = await openJournal(path, compression, { ...options, memory }, scan);
          return new WindowSummary(journal, rules, windowBytes(path));
        },
        close: memory.texts.clear,
      };
    },
  };
}
