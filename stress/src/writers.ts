import type { CreateWriter } from '@turntail/testing/script';
import { writerFor } from '@turntail/writers';
import { dshWriterOf } from '@turntail/writers/dsh';
import { toFrame } from '@turntail/writers/zstd';

/** A provider's writer. DeepSeek Harness's compresses, as the agent does unless it is told not to. */
export const realisticWriterFor = (provider: string): CreateWriter =>
  provider === 'dsh' ? dshWriterOf(4, toFrame) : writerFor(provider);
