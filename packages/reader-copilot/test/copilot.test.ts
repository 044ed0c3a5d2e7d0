import { testReader } from '@turntail/testing';
import { copilotWriter } from '@turntail/writers/copilot';
import { copilot } from '../src/index.ts';

testReader({ reader: copilot, writer: copilotWriter, fixtures: new URL('../../../fixtures/copilot', import.meta.url) });
