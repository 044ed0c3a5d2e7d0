import { testReader } from '@turntail/testing';
import { antigravity } from '../src/index.ts';
import { antigravityWriter } from './writer.ts';

testReader({
  reader: antigravity,
  writer: antigravityWriter,
  fixtures: new URL('../../../fixtures/antigravity', import.meta.url),
  runs: 12,
});
