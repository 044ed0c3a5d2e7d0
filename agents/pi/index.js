import { startModel } from '../shared/model.js';
import { Recorder } from '../shared/recorder.js';
import * as chat from '../shared/wire/chat.js';
import { configure, Pi } from './agent.js';
import { PiInTerminal } from './terminal-agent.js';

export { default as cases } from './cases.js';

export const releases = ['pi'];

export async function createRecorder({ terminal, flags }) {
  // Compaction and branch summaries are the only requests without tools.
  const summary = { text: '## Goal\nCANARY_SUMMARY The person is working on the shop cart.' };
  const model = await startModel(chat, { aside: ({ tools }) => (tools?.length ? undefined : summary) });
  configure(`${model.origin}/v1`);
  return new Recorder(model, terminal ? new PiInTerminal() : new Pi(flags));
}
