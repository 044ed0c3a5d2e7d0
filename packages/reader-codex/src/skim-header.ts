// The header is read of every rollout, and nearly all of it is the model's instructions, which we never use.
import { parseJson } from '@turntail/core/provider';
import { parseNoting } from '@turntail/fields';
import type { CodexRecord } from './records.ts';
import { Meta } from './schemas.ts';

/** Skimming a shorter line would save nothing. */
const MIN_BYTES = 4096;
const HEAD_BYTES = 96;
const HEAD = /^\{"timestamp":"([\w:.+-]+)",(?:"ordinal":(\d{1,15}),)?"type":"session_meta",/;
const INSTRUCTIONS_KEY = Buffer.from('"base_instructions":{"text":"');
const QUOTE = '"'.charCodeAt(0);
const BACKSLASH = '\\'.charCodeAt(0);

/** Implements `JournalOptions.skim`: parses a header without its instructions. */
export function skimHeader(line: Buffer): CodexRecord | undefined {
  const head = line.length >= MIN_BYTES && HEAD.exec(line.toString('latin1', 0, HEAD_BYTES));
  if (!head) return undefined;
  const { payload } = Object(parseJson(withoutInstructions(line)));
  // A header has no field whose loss is noted.
  const meta = parseNoting(Meta, payload, { note() {} });
  const [, timestamp, ordinal] = head;
  return meta && { timestamp, ordinal: ordinal ? Number(ordinal) : undefined, isBare: false, type: 'header', meta };
}

/** A cut in the wrong place, as in a torn line, leaves no valid JSON. The whole line is then parsed after all. */
function withoutInstructions(line: Buffer): string | undefined {
  const key = line.indexOf(INSTRUCTIONS_KEY);
  if (key < 0) return undefined;
  const start = key + INSTRUCTIONS_KEY.length;
  let end = line.indexOf(QUOTE, start);
  while (line[end - 1] === BACKSLASH) end = line.indexOf(QUOTE, end + 1);
  return end < 0 ? undefined : line.toString('utf8', 0, start) + line.toString('utf8', end);
}
