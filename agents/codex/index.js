import { startModel } from '../shared/model.js';
import { Recorder } from '../shared/recorder.js';
import * as responses from '../shared/wire/responses.js';
import { Codex, configure } from './agent.js';

export { default as cases } from './cases.js';

export const releases = ['codex'];

function aside({ input, text }) {
  const wantsSummary = /CONTEXT CHECKPOINT COMPACTION/.test(JSON.stringify(input?.slice(-2)));
  if (wantsSummary) return { text: 'CANARY_SUMMARY earlier work.' };
  return text?.format ? { text: '{"title":"Shop upkeep"}' } : undefined;
}

export async function createRecorder({ settings, ...options }) {
  const model = await startModel(responses, { aside, isSubagent: (_body, headers) => headers['x-openai-subagent'] });
  configure(`${model.origin}/v1`, settings);
  return new Recorder(model, new Codex(options));
}
