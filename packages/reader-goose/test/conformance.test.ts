import { testReader } from '@turntail/testing';
import { gooseWriter } from '@turntail/writers/goose';
import { goose } from '../src/index.ts';

testReader({
  reader: goose,
  writer: gooseWriter,
  fixtures: new URL('../../../fixtures/goose', import.meta.url),
  runs: 10,
});
