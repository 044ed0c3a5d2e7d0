// OpenAI's Chat Completions API, which most of the agents speak.
import { newId } from '../model.js';

/** @import { Wire } from '../types.ts' */

const pieces = (text = '') => text.match(/.{1,14}/gsu) ?? [];

export const path = '/chat/completions';

/** @type {Wire['respond']} */
export function respond({ think, text, tools = [] }, { input, output, cached }, { model }) {
  const head = { id: newId('chatcmpl-'), object: 'chat.completion.chunk', model };
  /** @param {object} fields */
  const chunk = (fields) => `data: ${JSON.stringify({ ...head, ...fields })}\n\n`;
  /**
   * @param {object} change
   * @param {string | null} reason
   */
  const delta = (change, reason = null) => chunk({ choices: [{ index: 0, delta: change, finish_reason: reason }] });
  const usage = {
    prompt_tokens: input + cached,
    completion_tokens: output,
    total_tokens: input + cached + output,
    prompt_tokens_details: { cached_tokens: cached },
  };
  return {
    content: [
      delta({ role: 'assistant' }),
      ...pieces(think).map((piece) => delta({ reasoning_content: piece })),
      ...pieces(text).map((piece) => delta({ content: piece })),
      ...tools.flatMap((tool, index) => [
        delta({
          tool_calls: [{ index, id: newId('call_'), type: 'function', function: { name: tool.name, arguments: '' } }],
        }),
        delta({ tool_calls: [{ index, function: { arguments: JSON.stringify(tool.input) } }] }),
      ]),
    ],
    ending: `${delta({}, tools.length ? 'tool_calls' : 'stop')}${chunk({ choices: [], usage })}data: [DONE]\n\n`,
  };
}
