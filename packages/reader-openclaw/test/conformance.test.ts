import { testReader } from '@turntail/testing';
import { databaseWriter, openclawFileWriter } from '@turntail/writers/openclaw';
import { toFrame } from '@turntail/writers/zstd';
import { describe } from 'vitest';
import { openclaw as reader } from '../src/index.ts';

const fixtures = new URL('../../../fixtures/openclaw', import.meta.url);

describe('a database', () => testReader({ reader, writer: databaseWriter({ compress: toFrame }), fixtures, runs: 10 }));
describe('a database with a stale index', () =>
  testReader({ reader, writer: databaseWriter({ isStale: true }), runs: 6 }));
describe('files', () => testReader({ reader, writer: openclawFileWriter, runs: 6 }));
