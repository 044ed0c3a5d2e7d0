import type { Stats } from 'node:fs';
import { Journal, type Range } from '@turntail/core/jsonl';
import type { Change, Position, Scan, Sieve, Sifted } from '@turntail/core/provider';
import { FrameJournal, type FrameRange, type InFrame, type ZstdOptions } from '@turntail/core/zstd';

/** How one reader gets at files. */
export type Access = Omit<ZstdOptions<never>, 'decode'>;

/** What a plain log and a compressed one have in common. Offsets are those of the file. */
export interface Log<R> {
  readonly path: string;
  readonly stats: Stats;
  readonly size: number;
  refresh(scan: Scan): Change | undefined | Promise<Change | undefined>;
  seal(position: Position): string;
  sift?(scan: Scan, sieve: Sieve, below: number): Promise<Sifted>;
  backward(scan: Scan, range?: FrameRange, containing?: string): AsyncIterable<InFrame<R>>;
  forward(scan: Scan, range?: Range): AsyncIterable<InFrame<R>>;
}

/** Whether a log is in zstd frames, as it is unless dsh is configured otherwise. */
export const isCompressed = (path: string): boolean => path.endsWith('.zstd');

/** Opens a log of either kind. */
export const openLog = async <R>(path: string, options: ZstdOptions<R>, scan: Scan): Promise<Log<R>> =>
  isCompressed(path) ? FrameJournal.open(path, options, scan) : new Journal(path, options);
