import type { CreateWriter } from '@turntail/testing/script';
import { dshWriterOf } from '@turntail/writers/dsh';
import { toFrame } from '@turntail/writers/zstd';
import { PROVIDERS } from '../../benchmarks/src/providers.ts';

/** Each provider's writer. DeepSeek Harness's compresses, as the agent does unless it is told not to. */
export const WRITERS: Record<string, CreateWriter> = {
  ...Object.fromEntries(Object.entries(PROVIDERS).map(([provider, { writer }]) => [provider, writer])),
  dsh: dshWriterOf(4, toFrame),
};
