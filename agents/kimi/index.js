import { AdapterRecorder } from '../shared/adapter-recorder.js';
import { startModel } from '../shared/model.js';
import * as chat from '../shared/wire/chat.js';
import { configure, kimi } from './agent.js';

export { default as cases } from './cases.js';

export const releases = ['kimi'];

export async function createRecorder(options) {
  const model = await startModel(chat);
  configure(`${model.origin}/v1`);
  return new AdapterRecorder(model, kimi(options));
}
