// The layout of Zstandard frames, after RFC 8878. Block headers give their lengths, so nothing here decompresses.
import type { Stats } from 'node:fs';
import { readRange } from '../../files/confined.ts';
import { HistoryError, quote } from '../../model/errors.ts';

/** The number that opens every frame. */
export const MAGIC = 0xfd2fb528;
/** The most that one block holds, before or after it is expanded. */
export const BLOCK_BYTES = 128 * 1024;

const SKIPPABLE_MAGIC = 0x184d2a50;
const [RUN_BLOCK, RESERVED_BLOCK] = [1, 3];
/** Enough for 8 GiB of text. */
const MAX_BLOCKS = 65_536;
const CHUNK_BYTES = 256 * 1024;

/** A compressed file up to some size. */
export interface Compressed {
  path: string;
  size: number;
  read(start: number, end: number): Buffer;
}

/** Where a frame's parts lie, and what its header declares. */
export interface Frame {
  start: number;
  end: number;
  /** Where each block starts, and then where the last one ends. Empty for a skippable frame. */
  cuts: number[];
  /** How much of its own output a decoder must keep. */
  window: number;
  checksum?: number;
}

/** An inspected file, read ahead in chunks. */
export function compressedFile(path: string, stats: Stats, size = stats.size): Compressed {
  let chunk: Buffer = Buffer.alloc(0);
  let base = 0;
  return {
    path,
    size,
    read(start, end) {
      if (start < base || end > base + chunk.length) {
        chunk = readRange(path, stats, start, Math.min(size, Math.max(end, start + CHUNK_BYTES)));
        base = start;
      }
      return chunk.subarray(start - base, end - base);
    },
  };
}

/** The error for bytes that no compressor wrote. */
export const damaged = ({ path }: Pick<Compressed, 'path'>, offset: number, cause?: unknown): HistoryError =>
  new HistoryError('corrupt', `${quote(path)} has no valid zstd frame at byte ${offset}. Restore it from a backup.`, {
    cause,
  });

/** The frame at an offset, or undefined if the file ends before it does. */
export function frameAt(file: Compressed, start: number): Frame | undefined {
  // No frame is shorter than this.
  if (start + 8 > file.size) return undefined;
  const head = file.read(start, start + 8);
  if (head.readUInt32LE() >>> 4 === SKIPPABLE_MAGIC >>> 4) {
    const end = start + 8 + head.readUInt32LE(4);
    return end > file.size ? undefined : { start, end, cuts: [], window: 0 };
  }
  if (head.readUInt32LE() !== MAGIC) throw damaged(file, start);

  const flags = head.readUInt8(4);
  const isOneSegment = (flags & 0x20) !== 0;
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : Number(isOneSegment);
  const dictionaryBytes = (1 << (flags & 3)) >> 1;
  const body = start + (isOneSegment ? 5 : 6) + dictionaryBytes + sizeBytes;
  const cuts = blocksFrom(file, body);
  const last = cuts?.at(-1) ?? Infinity;
  const end = last + (flags & 4);
  if (!cuts || end > file.size) return undefined;

  const window = isOneSegment ? declaredSize(file.read(body - sizeBytes, body)) : declaredWindow(head.readUInt8(5));
  return { start, end, cuts, window, checksum: end > last ? file.read(last, end).readUInt32LE() : undefined };
}

function blocksFrom(file: Compressed, body: number): number[] | undefined {
  const cuts = [body];
  for (let offset = body; offset + 3 <= file.size; ) {
    const header = file.read(offset, offset + 3).readUIntLE(0, 3);
    const [isLast, type, length] = [header & 1, (header >> 1) & 3, header >> 3];
    if (type === RESERVED_BLOCK || length > BLOCK_BYTES) throw damaged(file, offset);
    offset += 3 + (type === RUN_BLOCK ? 1 : length);
    cuts.push(offset);
    if (isLast) return cuts;
    if (cuts.length > MAX_BLOCKS) {
      throw new HistoryError(
        'too_large',
        `${quote(file.path)} has a zstd frame of over ${MAX_BLOCKS} blocks. Read a decompressed copy.`,
      );
    }
  }
  return undefined;
}

const declaredWindow = (byte: number): number => 2 ** (10 + (byte >> 3)) * (1 + (byte & 7) / 8);

const declaredSize = (field: Buffer): number =>
  field.reduceRight((size, byte) => size * 256 + byte, 0) + (field.length === 2 ? 256 : 0);
