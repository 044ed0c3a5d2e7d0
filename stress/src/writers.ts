import type { CreateWriter } from '@turntail/testing/script';
import { PROVIDERS } from '../../benchmarks/src/providers.ts';
import { toFrame } from '../../packages/reader-dsh/test/compress.ts';
import { dshWriterOf } from '../../packages/reader-dsh/test/writer.ts';

/** Each provider's writer. DeepSeek Harness's compresses, as the agent does unless it is told not to. */
export const WRITERS: Record<string, CreateWriter> = {
  ...Object.fromEntries(Object.entries(PROVIDERS).map(([provider, { writer }]) => [provider, writer])),
  dsh: dshWriterOf(4, toFrame),
};
