import { testReader } from '@turntail/testing';
import { qwenWriter } from '@turntail/writers/qwen';
import { qwen } from '../src/index.ts';

testReader({ reader: qwen, writer: qwenWriter, fixtures: new URL('../../../fixtures/qwen', import.meta.url) });
