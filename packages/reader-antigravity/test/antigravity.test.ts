import { testReader } from '@turntail/testing';
import { antigravityWriter } from '@turntail/writers/antigravity';
import { antigravity } from '../src/index.ts';

testReader({
  reader: antigravity,
  writer: antigravityWriter,
  fixtures: new URL('../../../fixtures/antigravity', import.meta.url),
  runs: 12,
});
