import { startModel } from '../shared/model.js';
import { Recorder } from '../shared/recorder.js';
import * as chat from '../shared/wire/chat.js';
import { configure, opencode } from './agent.js';

export { default as cases } from './cases.js';

const isTitle = ({ messages }) => /title generator|You name conversations/.test(JSON.stringify(messages[0]));

export async function createRecorder({ release }) {
  const model = await startModel(chat, { aside: (body) => (isTitle(body) ? { text: 'Generated title' } : undefined) });
  configure(`${model.origin}/v1`);
  return new Recorder(model, opencode(release));
}
