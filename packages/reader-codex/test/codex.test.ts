import { testReader } from '@turntail/testing';
import { codexWriter, legacyCodexWriter } from '@turntail/writers/codex';
import { describe } from 'vitest';
import { codex } from '../src/index.ts';

const fixtures = new URL('../../../fixtures/codex', import.meta.url);

describe('paginated', () => testReader({ reader: codex, writer: codexWriter, fixtures, runs: 12 }));
describe('legacy', () => testReader({ reader: codex, writer: legacyCodexWriter, runs: 8 }));
