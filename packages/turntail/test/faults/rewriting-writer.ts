// Plays each script that it is sent into a store whose file is rewritten, in small pieces, and says when it has done so.
import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { play, writerContext } from '@turntail/testing/script';
import { copilotDocumentWriter, copilotWriter } from '@turntail/writers/copilot';
import { geminiDocumentWriter } from '@turntail/writers/gemini';
import { qwenDocumentWriter } from '@turntail/writers/qwen';

const WRITERS = { copilotDocumentWriter, copilotWriter, geminiDocumentWriter, qwenDocumentWriter };

const [name, home] = process.argv.slice(2);
const context = writerContext(home);
const writer = WRITERS[name](context);
process.send(writer.id);

for await (const [script] of on(process, 'message')) {
  play(writer, context, script);
  while (context.disk.flush(700)) await sleep(1);
  process.send('written');
}
