import { startModel } from '../shared/model.js';
import { Recorder } from '../shared/recorder.js';
import * as chat from '../shared/wire/chat.js';
import { configure, kimi } from './agent.js';

export { default as cases } from './cases.js';

export const releases = ['kimi'];

export async function createRecorder(options) {
  const model = await startModel(chat);
  configure(`${model.origin}/v1`);
  return new Recorder(model, kimi(options));
}
