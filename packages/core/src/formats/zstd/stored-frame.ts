import { startChecksum } from './checksum.ts';
import { BLOCK_BYTES, MAGIC } from './frames.ts';

const [HAS_CHECKSUM, WINDOW_OF_ONE_BLOCK] = [4, 7 << 3];

/** A valid frame that holds some bytes as they are. It needs no compressor, which Node 20 lacks. */
export async function storedFrame(bytes: Uint8Array): Promise<Buffer> {
  const checksum = await startChecksum();
  const parts: Uint8Array[] = [littleEndian(MAGIC, 4), Buffer.from([HAS_CHECKSUM, WINDOW_OF_ONE_BLOCK])];
  for (let start = 0; start === 0 || start < bytes.length; start += BLOCK_BYTES) {
    const block = bytes.subarray(start, start + BLOCK_BYTES);
    const isLast = start + BLOCK_BYTES >= bytes.length;
    parts.push(littleEndian((block.length << 3) | Number(isLast), 3), block);
    checksum.add(block);
  }
  return Buffer.concat([...parts, littleEndian(checksum.value(), 4)]);
}

function littleEndian(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntLE(value, 0, length);
  return bytes;
}
