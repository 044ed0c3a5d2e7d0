import { testReader } from '@turntail/testing';
import { opencodeWriter } from '@turntail/writers/opencode';
import { describe } from 'vitest';
import { opencode } from '../src/index.ts';

const fixtures = new URL('../../../fixtures/opencode', import.meta.url);

describe('2.x', () => testReader({ reader: opencode, writer: opencodeWriter('v2'), fixtures, runs: 10 }));
describe('1.x', () => testReader({ reader: opencode, writer: opencodeWriter('v1'), runs: 10 }));
