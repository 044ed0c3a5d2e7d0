import type { PiRecord } from './records.ts';

const HEAD_BYTES = 128;
const MESSAGE_HEAD = /^\{"type":"message","id":"([\w-]+)","parentId":"([\w-]+)",/;
const PARENT_KEY = Buffer.from('"parentId":');

/** A message's link, from the start of its line. One with a second link in it may be two records glued together. */
export function skim(line: Buffer, linksOnly: boolean): PiRecord | undefined {
  const head = linksOnly ? MESSAGE_HEAD.exec(line.toString('latin1', 0, HEAD_BYTES)) : undefined;
  if (!head || line.includes(0) || line.includes(PARENT_KEY, head[0].length)) return undefined;
  return { type: 'message', id: head[1], parentId: head[2] };
}
