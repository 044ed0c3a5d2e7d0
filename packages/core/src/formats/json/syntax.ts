// Finds where JSON values start and end in raw bytes, without parsing them. None of this checks that a value is valid.
import { isBlank, otherQuote } from '../jsonl/line.ts';

/** What starts and ends a string. */
export const QUOTE = 0x22;
/** The other bytes that give JSON its structure. */
export const [COLON, COMMA, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from(':,{}[]');

/** Where a value lies in some bytes. */
export interface Span {
  start: number;
  end: number;
}

const opens = (byte: number | undefined): boolean => byte === OPEN_OBJECT || byte === OPEN_ARRAY;
const closes = (byte: number | undefined): boolean => byte === CLOSE_OBJECT || byte === CLOSE_ARRAY;
const delimits = (byte: number | undefined): boolean =>
  byte === COMMA || byte === COLON || byte === QUOTE || opens(byte) || closes(byte) || isBlank(byte);

/**
 * The offset of the last byte of the value that starts at `from`. With a `step` of -1, the offset of the first byte of
 * the value that ends at `from`. It is -1 if no value is there, or if the bytes run out first.
 */
export function otherEnd(bytes: Buffer, from: number, step: 1 | -1 = 1): number {
  const [enters, leaves] = step > 0 ? [opens, closes] : [closes, opens];
  if (bytes[from] !== QUOTE && !enters(bytes[from])) return otherEndOfLiteral(bytes, from, step);
  let depth = 0;
  for (let at = from; at >= 0 && at < bytes.length; at += step) {
    const byte = bytes[at];
    if (byte === QUOTE) at = otherQuote(bytes, at, step);
    else if (enters(byte)) depth++;
    else if (leaves(byte)) depth--;
    if (depth === 0 || at < 0) return at;
  }
  return -1;
}

/** For a number, `true`, `false` or `null`. One that touches the edge of the bytes may have been cut. */
function otherEndOfLiteral(bytes: Buffer, from: number, step: 1 | -1): number {
  for (let at = from; at >= 0 && at < bytes.length; at += step) {
    if (delimits(bytes[at])) return at === from ? -1 : at - step;
  }
  return -1;
}

/** The offset of the nearest byte from `from` on, in a direction, that is not white space. It may lie outside the bytes. */
export function nextToken(bytes: Buffer, from: number, step: 1 | -1 = 1): number {
  let at = from;
  while (isBlank(bytes[at])) at += step;
  return at;
}
