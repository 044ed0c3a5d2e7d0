import type { XXHashAPI } from 'xxhash-wasm';

let loading: Promise<XXHashAPI> | undefined;

/** Starts the checksum of a frame's text: the low half of its XXH64. */
export async function startChecksum(): Promise<{ add(bytes: Uint8Array): void; value(): number }> {
  loading ??= import('xxhash-wasm').then((module) => module.default());
  const hash = (await loading).create64();
  return { add: (bytes) => void hash.update(bytes), value: () => Number(BigInt.asUintN(32, hash.digest())) };
}
