import type { QwenRecord } from './records.ts';

const HEAD_BYTES = 256;
const HEAD = /^\{"uuid":"([\w-]+)","parentUuid":"([\w-]+)","sessionId":"[\w-]+","timestamp":"[\w:.-]+","type":"(\w+)"/;
const PARENT_KEY = Buffer.from('"parentUuid":');
/** How the subtypes of the records start that are not in the tree. */
const OUTSIDE_TREE = ['"subtype":"session_', '"subtype":"managed_'];

/** A record's link, from the start of its line. One with a second link in it may be two records glued together. */
export function skim(line: Buffer, linksOnly: boolean): QwenRecord | undefined {
  const [head, uuid, parentUuid, type] = (linksOnly && HEAD.exec(line.toString('latin1', 0, HEAD_BYTES))) || [];
  if (!head || !uuid || line.includes(0) || line.includes(PARENT_KEY, head.length)) return undefined;
  if (type === 'system' && OUTSIDE_TREE.some((subtype) => line.includes(subtype))) return undefined;
  return { uuid, parentUuid, type: 'system' };
}
