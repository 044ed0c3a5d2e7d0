import { testReader } from '@turntail/testing';
import { kimiWriter } from '@turntail/writers/kimi';
import { kimi } from '../src/index.ts';

testReader({ reader: kimi, writer: kimiWriter, fixtures: new URL('../../../fixtures/kimi', import.meta.url) });
