import { testReader } from '@turntail/testing';
import { cursorEditorWriter } from '@turntail/writers/cursor-editor';
import { cursorEditor } from '../src/index.ts';

const fixtures = new URL('../../../fixtures/cursor-editor', import.meta.url);

testReader({ reader: cursorEditor, writer: cursorEditorWriter, fixtures, runs: 10 });
