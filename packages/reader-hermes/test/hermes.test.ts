import { testReader } from '@turntail/testing';
import { hermesWriter, writerOf } from '@turntail/writers/hermes';
import { describe } from 'vitest';
import { hermes } from '../src/index.ts';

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
