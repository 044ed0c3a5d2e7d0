import { toFrame } from '@turntail/writers/zstd';
import { decompress } from 'fzstd';

/** Edits what a file holds, through its compression if it has any. */
export function throughCompression(path: string, bytes: Buffer, edit: (plain: Buffer) => Buffer): Buffer {
  if (!/\.zstd?$/.test(path)) return edit(bytes);
  const edited = edit(Buffer.from(decompress(bytes)));
  // The header gets a frame of its own, as DeepSeek Harness requires.
  const cut = edited.indexOf('\n') + 1;
  return Buffer.concat([edited.subarray(0, cut), edited.subarray(cut)].map(toFrame));
}
