// A glance at a line's bytes costs a twentieth of parsing it. A quote inside a string is escaped, so a key that is
// found in raw bytes is a key; and where there are two, as in glued or nested records, the line is parsed after all.
import type { ClaudeRecord } from './records.ts';

const HEAD_BYTES = 96;
const CHAIN_HEAD = /^\{"parentUuid":"([\w-]+)","isSidechain":(true|false),/;
/** Copies of requests to the model, which are a third of a transcript's bytes. */
const REQUEST_HEAD = /^\{"type":"(api-request[\w-]*)",/;
/** The end of `parentUuid`. A search is fastest for a text that starts with a rare byte. */
const PARENT_KEY = Buffer.from('Uuid":');
const CLOSE = '}'.charCodeAt(0);
const UUID_KEY = Buffer.from('"uuid":"');

/** The record in a line, as far as it is needed, if that is plain to see. */
export function skim(line: Buffer, linksOnly: boolean): ClaudeRecord | undefined {
  const head = line.toString('latin1', 0, HEAD_BYTES);
  const type = REQUEST_HEAD.exec(head)?.[1];
  const link = linksOnly ? CHAIN_HEAD.exec(head) : undefined;
  if (!(type || link) || line.includes(0) || line.includes(PARENT_KEY, link?.[0].length)) return undefined;
  if (type) return { type };

  const key = line.lastIndexOf(UUID_KEY);
  const isTopLevel = line.indexOf(CLOSE, key) === line.length - '}\n'.length || line.indexOf(UUID_KEY) === key;
  if (key < 0 || !isTopLevel) return undefined;
  const start = key + UUID_KEY.length;
  const uuid = /^([\w-]+)"/.exec(line.toString('latin1', start, start + HEAD_BYTES))?.[1];
  return uuid ? { type: 'link', uuid, parentUuid: link?.[1], isSidechain: link?.[2] === 'true' } : undefined;
}
