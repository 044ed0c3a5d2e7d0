import { testReader } from '@turntail/testing';
import { geminiDocumentWriter, geminiWriter } from '@turntail/writers/gemini';
import { describe } from 'vitest';
import { gemini } from '../src/index.ts';

testReader({ reader: gemini, writer: geminiWriter, fixtures: new URL('../../../fixtures/gemini', import.meta.url) });
describe('as one document', () => testReader({ reader: gemini, writer: geminiDocumentWriter, runs: 10 }));
