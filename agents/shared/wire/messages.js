// Anthropic's Messages API, which Claude Code speaks.
import { event, newId } from '../model.js';

/** @import { Step, Wire } from '../types.ts' */

export const path = '/v1/messages';

/**
 * Each block's start, then its deltas.
 * @param {Step} step
 */
function* blocksOf({ think, text, tools = [] }) {
  if (think) {
    yield [
      { type: 'thinking', thinking: '', signature: '' },
      { type: 'thinking_delta', thinking: think },
      { type: 'signature_delta', signature: btoa('scripted') },
    ];
  }
  if (text)
    yield [
      { type: 'text', text: '' },
      { type: 'text_delta', text },
    ];
  for (const { name, input } of tools) {
    yield [
      { type: 'tool_use', id: newId('toolu_'), name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ];
  }
}

/** @type {Wire['respond']} */
export function respond(step, { input, output, cached }, { model }) {
  const usage = {
    input_tokens: input,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: cached,
    output_tokens: 1,
  };
  const message = {
    id: newId('msg_'),
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    stop_reason: null,
    usage,
  };
  const blocks = [...blocksOf(step)].map(([start, ...deltas], index, all) =>
    [
      event('content_block_start', { index, content_block: start }),
      ...deltas.map((delta) => event('content_block_delta', { index, delta })),
      step.end === 'hang' && index === all.length - 1 ? '' : event('content_block_stop', { index }),
    ].join(''),
  );
  const delta = { stop_reason: step.tools ? 'tool_use' : 'end_turn', stop_sequence: null };
  return {
    content: [event('message_start', { message }), ...blocks],
    ending: event('message_delta', { delta, usage: { output_tokens: output } }) + event('message_stop'),
  };
}
