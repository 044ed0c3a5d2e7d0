import { testReader } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { claude } from '../src/index.ts';

testReader({ reader: claude, writer: claudeWriter, fixtures: new URL('../../../fixtures/claude', import.meta.url) });
