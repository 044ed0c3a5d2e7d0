// The oldest layout: `user:` or `assistant:` on a line of its own, then the message. Only the first line of a value is
// indented, and nothing closes it, so all that follows a marker belongs to it until the next one.

import type { Located } from '@turntail/core/jsonl';
import { parseJson, type Scan } from '@turntail/core/provider';
import { CLOSING } from './prompts.ts';
import type { Content, CursorRecord, Message } from './records.ts';

/** A message is held whole while its first line is looked for, so a longer one is skipped. */
const MESSAGE_BYTES = 8 * 1024 * 1024;

const MARKER = /^\[(Thinking|Tool call|Tool result)\] ?(.*)/s;
/** The first line of one of a call's parameters. */
const PARAMETER = /^(\s*)(\w+)(?:=|: ?)(.*)/s;

/** A marker, the rest of its line, and the lines under it. The text that opens a message has no marker. */
interface Section {
  marker?: string;
  rest: string;
  body: string[];
}

const isAtMargin = (line: string): boolean => /^\S/.test(line);

/** How core hands us the lines of such a file. */
export const plainText = { extension: '.txt', decode: (line: string): CursorRecord => ({ type: 'line', line }) };

/** The role whose message a line starts, if it starts one. */
export const roleOf = (line: string) => (['user', 'assistant'] as const).find((role) => line.trimEnd() === `${role}:`);

/** Records, newest first, with the lines of the text layout put together into messages. */
export async function* gatherMessages(
  records: AsyncIterable<Located<CursorRecord>>,
  scan: Scan,
): AsyncGenerator<Located<CursorRecord>> {
  let lines: string[] = [];
  let bytes = 0;
  for await (const located of records) {
    const { record, start, end } = located;
    if (record.type !== 'line') {
      yield located;
      continue;
    }
    const role = roleOf(record.line);
    if (!role) {
      bytes += end - start;
      if (bytes <= MESSAGE_BYTES) lines.push(record.line);
      continue;
    }
    if (bytes > MESSAGE_BYTES) scan.note('oversized_record');
    // Nothing is escaped. This `assistant:` lies inside a user message, and what follows it may be context.
    else if (role === 'assistant' && lines.includes(CLOSING)) scan.note('malformed_record');
    else yield { record: toMessage(role, lines.reverse()), start, end };
    [lines, bytes] = [[], 0];
  }
}

/** The message that some lines make. */
export function toMessage(type: Message['type'], lines: string[]): Message {
  if (type === 'user') return { type, content: [{ type: 'text', text: lines.join('\n') }] };
  const content: Content[] = [];
  /** The calls that have no result yet. Results come in the order of their calls. */
  const waiting: Content[] = [];
  let omitted: Message['omitted'];
  for (const { marker, rest, body } of sectionsOf(lines)) {
    if (!marker) content.push({ type: 'text', text: body.join('\n').trim() });
    if (marker === 'Thinking') {
      content.push({ type: 'thinking', thinking: `${rest}\n${dedent(body)}`.trim() });
      // A reply starts on the line after the reasoning, and looks like more of it.
      if (body.some(isAtMargin)) omitted = ['text'];
    }
    if (marker === 'Tool call') {
      const call: Content = { type: 'tool_use', name: rest.trim(), input: inputOf(body), isTrimmed: true };
      content.push(call);
      waiting.push(call);
    }
    const answered = marker === 'Tool result' && waiting.shift();
    if (answered) answered.output = dedent(body).trim() || undefined;
  }
  return { type, content, omitted };
}

function sectionsOf(lines: string[]): Section[] {
  const sections: Section[] = [];
  for (const line of lines) {
    const [, marker, rest = ''] = MARKER.exec(line) ?? [];
    const last = sections.at(-1);
    if (marker) sections.push({ marker, rest, body: [] });
    else if (last && !(isEmptyResult(last) && isAtMargin(line))) last.body.push(line);
    else sections.push({ rest, body: [line] });
  }
  return sections;
}

/** Whether a section is a result that a blank line has closed before any output. Text after that is a reply. */
const isEmptyResult = ({ marker, body }: Section): boolean =>
  marker === 'Tool result' && body.length === 1 && body[0] === '';

function dedent(body: string[]): string {
  const indent = body.find((line) => line.trim())?.match(/^\s*/)?.[0] ?? '';
  return body.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)).join('\n');
}

/** A call's body is JSON, or a list of parameters, or else some text such as a patch. */
function inputOf(body: string[]): unknown {
  const whole = dedent(body).trim();
  const json = parseJson(whole);
  if (json !== undefined) return json;
  const indent = PARAMETER.exec(body[0] ?? '')?.[1];
  if (indent === undefined) return whole;

  const values = new Map<string, string[]>();
  let value: string[] = [];
  for (const line of body) {
    const [, margin, name = '', start = ''] = PARAMETER.exec(line) ?? [];
    if (margin === indent && !values.has(name)) {
      value = [start];
      values.set(name, value);
    } else value.push(line);
  }
  return Object.fromEntries(Array.from(values, ([name, lines]) => [name, lines.join('\n').trimEnd()]));
}
