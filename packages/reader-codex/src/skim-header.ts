// Every rollout's header must be read. Nearly all of it is the model's instructions, which we never use.
import { otherQuote } from '@turntail/core/jsonl';
import { parseJson } from '@turntail/core/provider';
import { parseNoting } from '@turntail/fields';
import type { CodexRecord } from './records.ts';
import { Meta } from './schemas.ts';

/** Skimming a shorter line would save nothing. */
const MIN_BYTES = 4096;
const HEAD_BYTES = 96;
const HEAD = /^\{"timestamp":"([\w:.+-]+)",(?:"ordinal":(\d{1,15}),)?"type":"session_meta",/;
const INSTRUCTIONS_KEY = Buffer.from('"base_instructions":{"text":"');

/** Implements `JournalOptions.skim`: parses a header without its instructions. */
export function skimHeader(line: Buffer): CodexRecord | undefined {
  const head = line.length >= MIN_BYTES && HEAD.exec(line.toString('latin1', 0, HEAD_BYTES));
  if (!head) return undefined;
  const { payload } = Object(parseJson(withoutInstructions(line)));
  // `Meta` has no valued field, so there is nothing to note.
  const meta = parseNoting(Meta, payload, { note() {} });
  const [, timestamp, ordinal] = head;
  return meta && { timestamp, ordinal: ordinal ? Number(ordinal) : undefined, isBare: false, type: 'header', meta };
}

/** The line with its instructions emptied. If the line is torn, the result is not valid JSON, and nothing is skimmed. */
function withoutInstructions(line: Buffer): string | undefined {
  const key = line.indexOf(INSTRUCTIONS_KEY);
  if (key < 0) return undefined;
  const start = key + INSTRUCTIONS_KEY.length;
  const end = otherQuote(line, start - 1, 1);
  return end < 0 ? undefined : line.toString('utf8', 0, start) + line.toString('utf8', end);
}
