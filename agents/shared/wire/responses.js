// OpenAI's Responses API, which Codex speaks.
import { event, newId } from '../model.js';

/** @import { Step, Wire } from '../types.ts' */

export const path = '/responses';

/** @param {Step} step */
function* itemsOf({ think, text, tools }) {
  if (think) {
    const summary = [{ type: 'summary_text', text: think }];
    yield { type: 'reasoning', id: newId('rs_'), summary, encrypted_content: btoa('scripted') };
  }
  if (text) {
    const phase = tools ? 'commentary' : 'final_answer';
    yield { type: 'message', id: newId('msg_'), role: 'assistant', phase, content: [{ type: 'output_text', text }] };
  }
  for (const { name, namespace, input } of tools ?? []) {
    const call = { call_id: newId('call_'), name, namespace };
    yield typeof input === 'string'
      ? { type: 'custom_tool_call', id: newId('ctc_'), status: 'completed', ...call, input }
      : { type: 'function_call', id: newId('fc_'), ...call, arguments: JSON.stringify(input) };
  }
}

/** @type {Wire['respond']} */
export function respond(step, { input, output, cached }) {
  const id = newId('resp_');
  const items = [...itemsOf(step)].map((item, output_index, all) => {
    const isLeftOpen = step.end === 'hang' && output_index === all.length - 1;
    const done = isLeftOpen ? '' : event('response.output_item.done', { output_index, item });
    if (item.type !== 'message') return done;
    const added = event('response.output_item.added', { output_index, item: { ...item, content: [] } });
    return (
      added +
      event('response.output_text.delta', { output_index, item_id: item.id, content_index: 0, delta: step.text }) +
      done
    );
  });
  const usage = {
    input_tokens: input + cached,
    input_tokens_details: { cached_tokens: cached },
    output_tokens: output,
    output_tokens_details: { reasoning_tokens: step.think ? 12 : 0 },
    total_tokens: input + cached + output,
  };
  return {
    content: [event('response.created', { response: { id } }), ...items],
    ending: event('response.completed', { response: { id, usage } }),
  };
}
