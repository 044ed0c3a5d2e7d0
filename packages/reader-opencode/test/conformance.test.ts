import { testReader } from '@turntail/testing';
import { opencodeWriter } from '@turntail/writers/opencode';
import { describe } from 'vitest';
import { kilo, opencode } from '../src/index.ts';

const fixtures = new URL('../../../fixtures/opencode', import.meta.url);

describe('2.x', () => testReader({ reader: opencode, writer: opencodeWriter('v2'), fixtures, runs: 10 }));
describe('1.x', () => testReader({ reader: opencode, writer: opencodeWriter('v1'), runs: 10 }));
describe('loose files', () => testReader({ reader: opencode, writer: opencodeWriter('loose'), runs: 10 }));

testReader({
  reader: kilo,
  writer: opencodeWriter('v1', { agent: 'kilo' }),
  fixtures: new URL('../../../fixtures/kilo', import.meta.url),
  runs: 5,
});
