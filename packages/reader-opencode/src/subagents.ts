// A subagent that runs in the background acknowledges its call at once, and reports later in a synthetic message.
import type { SubagentNews } from '@turntail/core/provider';
import type { Decoded } from './decode.ts';
import { readPrompt } from './entries.ts';
import { isInBackground } from './outputs.ts';
import type { StoredMessage } from './rows.ts';
import { subagentOf } from './tools.ts';

const REPORT = /^<(?:task id|subagent sessionID)="([^"]+)"/;
/** In the JSON of a prompt, a report or a launch. */
const RELEVANT = /"role":\s*"user"|"background":\s*true|"status":\s*"running"/;

/** Whether a message may be a prompt, a report or a launch. Most are not, and need not be parsed a second time. */
export const mayHaveNews = ({ row, parts }: StoredMessage): boolean =>
  (row.type !== undefined && row.type !== 'assistant') || [row, ...parts].some(({ data }) => RELEVANT.test(`${data}`));

/** What a message says about background subagents. */
export function newsIn(decoded: Decoded): SubagentNews {
  const { message, parts } = decoded;
  const synthetic = parts.flatMap((part) => (part.type === 'text' && part.synthetic ? part.text : []));
  if (message.type === 'synthetic' && message.text) synthetic.push(message.text);
  return {
    isTurnStart: readPrompt(decoded) !== undefined,
    reported: synthetic.flatMap((text) => REPORT.exec(text)?.[1] ?? []),
    launched: parts.flatMap(
      (part) => (part.type === 'tool' && isInBackground(part.state) && subagentOf(part.state)) || [],
    ),
  };
}
