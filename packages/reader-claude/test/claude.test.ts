import { testReader } from '@turntail/testing';
import { claude } from '../src/index.ts';
import { claudeWriter } from './writer.ts';

testReader({ reader: claude, writer: claudeWriter, fixtures: new URL('../../../fixtures/claude', import.meta.url) });
