import { parseJson, type Scan } from '@turntail/core/provider';
import { parseNoting } from '@turntail/fields';
import type { Row } from '@turntail/sqlite';
import { type Agent, OPENCODE } from './agents.ts';
import { Created, MESSAGE_TYPES, Message, PART_TYPES, Part } from './records.ts';
import type { StoredMessage } from './rows.ts';

/** A message with its parts, whichever version wrote it. */
export interface Decoded {
  message: Message;
  /** When it began, in epoch milliseconds. */
  time?: number;
  parts: Part[];
  /** Whether some of its parts are missing. */
  isPartial: boolean;
}

type Fields = Record<string, unknown>;

const isObject = (value: unknown): value is Fields => typeof value === 'object' && value !== null;

/** A row's JSON with its type: 2.x has that in a column, and 1.x calls a message's type its role. */
function fieldsOf({ data, type }: Row): Fields | undefined {
  const value = parseJson(data);
  return isObject(value) ? { ...value, type: type ?? value.role ?? value.type } : undefined;
}

/** A message's parts as stored. Rows of parts, where there are any, stand in for a 2.x message's own content. */
export function rawParts(stored: StoredMessage, message: Message): unknown[] {
  return stored.parts.length || message.type !== 'assistant' ? stored.parts.map(fieldsOf) : (message.content ?? []);
}

/** Parses a message. It is undefined if we have no use for its type, or it cannot be read, which is counted. */
export function decode(
  stored: StoredMessage,
  scan: Pick<Scan, 'note' | 'observe'>,
  { showsIgnored }: Agent = OPENCODE,
): Decoded | undefined {
  const skip = (row: Row | undefined) => void scan.note(row?.oversized ? 'oversized_record' : 'malformed_record');
  const fields = fieldsOf(stored.row);
  scan.observe?.({ type: fields?.type });
  if (typeof fields?.type === 'string' && !MESSAGE_TYPES.has(fields.type)) return undefined;
  const message = parseNoting(Message, fields, scan);
  if (!message) return skip(stored.row);

  const { time_created: created } = stored.row;
  const time = typeof created === 'number' ? created : Created.safeParse(fields).data?.time.created;
  const decoded: Decoded = { message, time, parts: [], isPartial: stored.isCut };
  for (const [index, raw] of rawParts(stored, message).entries()) {
    if (isObject(raw)) scan.observe?.({ type: raw.type });
    if (isObject(raw) && !PART_TYPES.has(raw.type)) continue;
    const part = Part.safeParse(raw).data;
    if (part) decoded.parts.push(showsIgnored && part.type === 'text' ? { ...part, ignored: false } : part);
    else {
      skip(stored.parts[index]);
      decoded.isPartial = true;
    }
  }
  return decoded;
}
