// Plays each script that it is sent into a store that is changed in place, in small pieces, and says when it has done so.
import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { play, writerContext } from '@turntail/testing/script';
import { sessionWriter } from '@turntail/writers/cline';
import { clineTaskWriter } from '@turntail/writers/cline-task';
import { copilotDocumentWriter, copilotWriter } from '@turntail/writers/copilot';
import { cursorEditorWriter } from '@turntail/writers/cursor-editor';
import { geminiDocumentWriter } from '@turntail/writers/gemini';
import { gooseWriter } from '@turntail/writers/goose';
import { databaseWriter } from '@turntail/writers/openclaw';
import { qwenDocumentWriter } from '@turntail/writers/qwen';
import { toFrame } from '@turntail/writers/zstd';

const WRITERS = {
  copilotDocumentWriter,
  copilotWriter,
  geminiDocumentWriter,
  qwenDocumentWriter,
  clineWriter: sessionWriter({ rewrites: true }),
  clineTaskWriter,
  gooseWriter,
  openclawWriter: databaseWriter({ compress: toFrame }),
  cursorEditorWriter,
};

const [name, home] = process.argv.slice(2);
const context = writerContext(home);
const writer = WRITERS[name](context);
process.send(writer.id);

for await (const [script] of on(process, 'message')) {
  play(writer, context, script);
  while (context.disk.flush(700)) await sleep(1);
  process.send('written');
}
