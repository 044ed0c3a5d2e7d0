// The Gemini API's streaming endpoint, which Gemini CLI speaks.
import { newId } from '../model.js';

/** @import { Wire } from '../types.ts' */

export const path = ':streamGenerateContent';

/** @type {Wire['respond']} */
export function respond({ think, text, tools = [] }, { input, output, cached }) {
  const responseId = newId('');
  /**
   * @param {object[]} parts
   * @param {object} [usageMetadata] Only the last chunk has it.
   */
  function chunk(parts, usageMetadata) {
    const candidate = { content: { role: 'model', parts }, finishReason: usageMetadata && 'STOP' };
    const json = JSON.stringify({ responseId, candidates: [candidate], usageMetadata });
    // Gemini CLI cannot parse an event that holds a raw line separator.
    return `data: ${json.replaceAll('\u2028', '\\u2028')}\n\n`;
  }
  const thoughts = think ? 12 : 0;
  const usage = {
    promptTokenCount: input + cached,
    cachedContentTokenCount: cached,
    candidatesTokenCount: output - thoughts,
    thoughtsTokenCount: thoughts,
    totalTokenCount: input + cached + output,
  };
  const parts = [
    ...(think ? [{ text: think, thought: true }] : []),
    ...(text ? [{ text }] : []),
    ...tools.map(({ name, input: args }) => ({ functionCall: { name, args } })),
  ];
  return { content: parts.map((part) => chunk([part])), ending: chunk([{ text: '' }], usage) };
}
