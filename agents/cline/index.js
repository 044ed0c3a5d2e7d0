import { startModel } from '../shared/model.js';
import { Recorder } from '../shared/recorder.js';
import * as chat from '../shared/wire/chat.js';
import { Cline, configure } from './agent.js';

export { default as cases } from './cases.js';

export const releases = ['cline'];

export async function createRecorder() {
  const model = await startModel(chat);
  configure(`${model.origin}/v1`);
  return new Recorder(model, new Cline());
}
