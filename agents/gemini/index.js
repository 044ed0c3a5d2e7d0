import { startModel } from '../shared/model.js';
import { Recorder } from '../shared/recorder.js';
import * as generateContent from '../shared/wire/generate-content.js';
import { configure, Gemini } from './agent.js';

export { default as cases } from './cases.js';

export const releases = ['gemini'];

export async function createRecorder() {
  const model = await startModel(generateContent);
  return new Recorder(model, new Gemini(configure(model.origin)));
}
