// Decompresses frames a block at a time, so that one with too much text is stopped before it fills the memory.
import { pipeline, Readable, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { HistoryError, quote } from '../../model/errors.ts';
import type { Scan } from '../../provider/scan.ts';
import { startChecksum } from './checksum.ts';
import { BLOCK_BYTES, type Compressed, damaged, type Frame, MAGIC } from './frames.ts';

/** The window that RFC 8878 asks decoders to support. No ordinary compression level uses more. */
const MAX_WINDOW = 8 * 1024 * 1024;

/** What `node:zlib` has from Node 22.15 on. */
const { createZstdDecompress, zstdDecompressSync } = zlib as {
  createZstdDecompress?(options: { chunkSize: number }): Transform;
  zstdDecompressSync?(bytes: Buffer): Buffer;
};

/** The text of some frames, in pieces. It fails with `too_large` as soon as there is more than `maxBytes` of it. */
export async function* expand(
  file: Compressed,
  frames: Iterable<Frame>,
  maxBytes: number,
  scan: Scan,
): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for (const frame of frames) {
    await scan.pause();
    for await (const piece of expandFrame(file, frame)) {
      bytes += piece.length;
      if (bytes > maxBytes) {
        throw new HistoryError(
          'too_large',
          `${quote(file.path)} expands to more than ${maxBytes} bytes in one piece. Raise bounds.recordBytes, or read a decompressed copy.`,
        );
      }
      yield piece;
      await scan.pause();
    }
  }
}

/** All of a text that comes in pieces. */
export async function join(pieces: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const all: Uint8Array[] = [];
  for await (const piece of pieces) all.push(piece);
  return Buffer.concat(all);
}

async function* expandFrame(file: Compressed, frame: Frame): AsyncGenerator<Uint8Array> {
  if (frame.cuts.length === 0) return;
  try {
    if (!createZstdDecompress || !zstdDecompressSync) yield* expandInJavaScript(file, frame);
    // Setting up a stream costs more than expanding one block does.
    else if (frame.cuts.length === 2) yield zstdDecompressSync(Buffer.concat([...blocksOf(file, frame)]));
    else yield* pipeline(Readable.from(blocksOf(file, frame)), createZstdDecompress({ chunkSize: BLOCK_BYTES }), noop);
  } catch (error) {
    throw error instanceof HistoryError ? error : damaged(file, frame.start, error);
  }
}

/** `pipeline` requires a callback. It has nothing to do, because iterating over the last stream throws any error. */
function noop(): void {}

async function* expandInJavaScript(file: Compressed, frame: Frame): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import('fzstd');
  // fzstd skips the checksum, and would turn a flipped bit into wrong text.
  const checksum = await startChecksum();
  const pieces: Uint8Array[] = [];
  const decoder = new Decompress((piece) => {
    checksum.add(piece);
    pieces.push(piece);
  });
  let left = frame.cuts.length - 1;
  for (const block of blocksOf(file, frame)) {
    decoder.push(block, --left === 0);
    yield* pieces.splice(0);
  }
  if (frame.checksum !== undefined && frame.checksum !== checksum.value()) throw damaged(file, frame.start);
}

/** A frame's blocks, the first behind a header and the last with the checksum. */
function* blocksOf(file: Compressed, frame: Frame): Generator<Buffer> {
  const starts = frame.cuts.slice(0, -1);
  for (const [index, start] of starts.entries()) {
    const block = file.read(start, starts[index + 1] ?? frame.end);
    yield index === 0 ? Buffer.concat([headerFor(file, frame), block]) : block;
  }
}

/** A decoder allocates whatever window a header declares, so it gets one that declares no more than the blocks can fill. */
function headerFor(file: Compressed, { window, cuts, checksum }: Frame): Buffer {
  const needed = Math.max(1024, Math.min(window, (cuts.length - 1) * BLOCK_BYTES));
  if (needed > MAX_WINDOW) {
    throw new HistoryError(
      'too_large',
      `${quote(file.path)} was compressed with a window of more than 8 MiB. Read a decompressed copy.`,
    );
  }
  const header = Buffer.from([0, 0, 0, 0, checksum === undefined ? 0 : 4, (Math.ceil(Math.log2(needed)) - 10) << 3]);
  header.writeUInt32LE(MAGIC);
  return header;
}
