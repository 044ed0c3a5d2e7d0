import { testReader } from '@turntail/testing';
import { describe } from 'vitest';
import { hermes } from '../src/index.ts';
import { hermesWriter, writerOf } from './writer.ts';

testReader({
  reader: hermes,
  writer: hermesWriter,
  runs: 12,
  fixtures: new URL('../../../fixtures/hermes', import.meta.url),
});

// 0.16 continues a compacted session in a new one, and has no index in the order of ids.
describe.each(['0.16', 'late'] as const)('as %s writes it', (layout) => {
  testReader({ reader: hermes, writer: writerOf(layout), runs: 4 });
});
