import { testFork, testReader } from '@turntail/testing';
import { dshWriter, dshWriterOf } from '@turntail/writers/dsh';
import { toFrame } from '@turntail/writers/zstd';
import { describe } from 'vitest';
import { dsh } from '../src/index.ts';
import { forkAt } from '../src/native.ts';

const fixtures = new URL('../../../fixtures/dsh', import.meta.url);
const writer = dshWriterOf(0, toFrame);

describe('format 0, compressed', () => testReader({ reader: dsh, writer, fixtures, runs: 15 }));
describe('format 4, uncompressed', () => testReader({ reader: dsh, writer: dshWriter, runs: 10 }));
describe('forkAt', () => testFork({ reader: dsh, writer, fixtures, forkAt }));
