import { testReader } from '@turntail/testing';
import { clineWriter } from '@turntail/writers/cline';
import { clineTaskWriter } from '@turntail/writers/cline-task';
import { describe } from 'vitest';
import { cline } from '../src/index.ts';

const fixtures = new URL('../../../fixtures/cline', import.meta.url);

describe('sessions', () => testReader({ reader: cline, writer: clineWriter, fixtures, runs: 10 }));
describe('tasks', () => testReader({ reader: cline, writer: clineTaskWriter, runs: 10 }));
