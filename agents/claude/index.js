import { startModel } from '../shared/model.js';
import { Recorder } from '../shared/recorder.js';
import * as messages from '../shared/wire/messages.js';
import { Claude, configure } from './agent.js';

export { default as cases } from './cases.js';

export const releases = ['claude'];

function aside(body) {
  const wantsSummary = /create a detailed summary/.test(JSON.stringify(body.messages?.slice(-2)));
  if (wantsSummary) return { text: '<summary>CANARY_SUMMARY earlier work.</summary>' };
  return body.tools?.length ? undefined : { text: '{"title":"Shop upkeep"}' };
}

const isSubagent = (body) => JSON.stringify(body.messages?.[0]).includes('SUBTASK:');

export async function createRecorder(options) {
  const model = await startModel(messages, { aside, isSubagent });
  return new Recorder(model, new Claude(configure(model.origin), options));
}
