import { testFork, testReader } from '@turntail/testing';
import { describe } from 'vitest';
import { dsh } from '../src/index.ts';
import { forkAt } from '../src/native.ts';
import { toFrame } from './compress.ts';
import { dshWriter, dshWriterOf } from './writer.ts';

const fixtures = new URL('../../../fixtures/dsh', import.meta.url);
const writer = dshWriterOf(0, toFrame);

describe('format 0, compressed', () => testReader({ reader: dsh, writer, fixtures, runs: 15 }));
describe('format 4, uncompressed', () => testReader({ reader: dsh, writer: dshWriter, runs: 10 }));
describe('forkAt', () => testFork({ reader: dsh, writer, fixtures, forkAt }));
