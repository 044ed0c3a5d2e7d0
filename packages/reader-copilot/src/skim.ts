import { type CopilotRecord, EVENT_TYPES } from './records.ts';

const HEAD_BYTES = 96;
const HEAD = /^\{"type":"([\w.]+)","data":/;
const AFTER_TYPE = Buffer.from('","data":');

/**
 * Passes over an event that we do not read, by the start of its line. The largest are among those: the system prompt, and a
 * compaction's copies of the conversation. A line with a second such start in it may be two events glued together.
 */
export function skim(line: Buffer, linksOnly: boolean): CopilotRecord | undefined {
  const [head, type] = HEAD.exec(line.toString('latin1', 0, HEAD_BYTES)) ?? [];
  if (!head || (!linksOnly && EVENT_TYPES.has(type))) return undefined;
  return line.includes(0) || line.includes(AFTER_TYPE, head.length) ? undefined : { type: 'passed' };
}
