import { testReader } from '@turntail/testing';
import { pi } from '../src/index.ts';
import { piWriter } from './writer.ts';

testReader({ reader: pi, writer: piWriter, fixtures: new URL('../../../fixtures/pi', import.meta.url) });
