import { compress, init } from '@bokuweb/zstd-wasm';

await init();

/** One frame, by the reference compressor. Node 20 has none. */
export const toFrame = (bytes: Uint8Array): Buffer => Buffer.from(compress(bytes, 3));
