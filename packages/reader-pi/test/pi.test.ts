import { testReader } from '@turntail/testing';
import { piWriter } from '@turntail/writers/pi';
import { pi } from '../src/index.ts';

testReader({ reader: pi, writer: piWriter, fixtures: new URL('../../../fixtures/pi', import.meta.url) });
