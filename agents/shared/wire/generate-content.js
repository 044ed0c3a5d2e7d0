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
    return `data: ${JSON.stringify({ responseId, candidates: [candidate], usageMetadata })}\n\n`;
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
