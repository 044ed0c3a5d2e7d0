import type { Scan } from '../../provider/scan.ts';
import { expand, join } from './expand.ts';
import { type Compressed, damaged, frameAt } from './frames.ts';

/**
 * The text of a value that is one zstd frame, such as a column of a database. `path` is for messages. It fails with
 * `corrupt`, or with `too_large` as soon as there is more than `maxBytes` of text.
 */
export async function expandValue(path: string, value: Uint8Array, maxBytes: number, scan: Scan): Promise<string> {
  const bytes = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  const source: Compressed = { path, size: bytes.length, read: (start, end) => bytes.subarray(start, end) };
  const frame = frameAt(source, 0);
  if (!frame) throw damaged(source, 0);
  const text = await join(expand(source, [frame], maxBytes, scan));
  scan.bytes += text.length;
  return text.toString();
}
