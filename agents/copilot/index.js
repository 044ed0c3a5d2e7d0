import { startModel } from '../shared/model.js';
import { Recorder } from '../shared/recorder.js';
import * as chat from '../shared/wire/chat.js';
import { Copilot, configure } from './agent.js';

export { default as cases } from './cases.js';

export const releases = ['copilot'];

export async function createRecorder() {
  const model = await startModel(chat);
  return new Recorder(model, new Copilot(configure(`${model.origin}/v1`)));
}
