import { testReader } from '@turntail/testing';
import { kimi } from '../src/index.ts';
import { kimiWriter } from './writer.ts';

testReader({ reader: kimi, writer: kimiWriter, fixtures: new URL('../../../fixtures/kimi', import.meta.url) });
