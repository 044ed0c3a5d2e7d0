import { testReader } from '@turntail/testing';
import { t3V2Writer, t3Writer } from '@turntail/writers/t3';
import { describe } from 'vitest';
import { t3 } from '../src/index.ts';

const fixtures = new URL('../../../fixtures/t3', import.meta.url);

describe('state.sqlite', () => testReader({ reader: t3, writer: t3Writer, fixtures, runs: 8 }));
describe('statev2.sqlite', () => testReader({ reader: t3, writer: t3V2Writer, runs: 8 }));
