// One line's bytes to the JSON objects in it. Nearly always that is one, but a crash or a second writer can leave
// a torn record with a whole one glued on, two whole ones together, or a run of NULs.

import { isAscii } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { isTooDense, parseJson } from '../../encoding/json.ts';

/** What ends a line. */
export const NEWLINE = Buffer.from('\n');
const QUOTE = 0x22;
const [BACKSLASH, OPEN, CLOSE] = Buffer.from('\\{}');
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');
const LONG_TEXT_BYTES = 8 * 1024 * 1024;

/** An object, and where it lies in its line. */
export interface Piece {
  value: object;
  start: number;
  end: number;
}

/**
 * The whole objects in a line, in order, and the diagnostic for anything else in it. An unterminated line is still
 * being written, so it is never damaged, and only objects from its start count.
 */
export function parseLine(
  line: Buffer,
  terminated: boolean,
): { pieces: Piece[]; fault?: 'damaged_record' | 'oversized_record' } {
  const hasMark = line[0] === BYTE_ORDER_MARK[0] && line.subarray(0, 3).equals(BYTE_ORDER_MARK);
  let start = skipBlanks(line, hasMark ? 3 : 0, line.length);
  let end = trimBlanks(line, start, line.length);
  const whole = parse(line, start, end);
  if (whole) return { pieces: [whole] };
  if (!terminated && !line.includes('}{')) return { pieces: [] };
  if (isTooDense(line.toString('latin1'))) return { pieces: [], fault: 'oversized_record' };

  const leading: Piece[] = [];
  for (let piece = firstObject(line, start, end); piece; piece = firstObject(line, start, end)) {
    leading.push(piece);
    start = skipBlanks(line, piece.end, end);
  }
  if (!terminated) return { pieces: leading };

  const trailing: Piece[] = [];
  for (let piece = lastObject(line, start, end); piece; piece = lastObject(line, start, end)) {
    if (isNested(line, start, piece.start)) break;
    trailing.push(piece);
    end = trimBlanks(line, start, piece.start);
  }
  return { pieces: leading.concat(trailing.reverse()), fault: start < end ? 'damaged_record' : undefined };
}

/** A line of plain text, without a byte-order mark or its ending. */
export const textOf = (line: Buffer): string => line.toString().replace(/^\uFEFF|\r?\n$/g, '');

/** Whether a line ends as a whole record's does. */
export const endsInBrace = (line: Buffer): boolean => line[line.length - 1] === 0x0a && line[line.length - 2] === CLOSE;

/** Whether a byte is JSON's white space. */
export const isBlank = (byte: number | undefined): boolean =>
  byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;

function skipBlanks(line: Buffer, start: number, end: number): number {
  let index = start;
  while (index < end && isBlank(line[index])) index++;
  return index;
}

function trimBlanks(line: Buffer, start: number, end: number): number {
  let index = end;
  while (index > start && isBlank(line[index - 1])) index--;
  return index;
}

function parse(line: Buffer, start: number, end: number): Piece | undefined {
  if (start >= end || line[start] !== OPEN || line[end - 1] !== CLOSE) return undefined;
  const isWide = end - start > LONG_TEXT_BYTES && !isAscii(line);
  const text = isWide ? offHeap(line.subarray(start, end)) : line.toString('utf8', start, end);
  const value = parseJson(text) as object | undefined;
  return value && { value, start, end };
}

/** One wide character doubles a string's size. Node keeps a long one outside the heap if it is made from UTF-16. */
function offHeap(bytes: Buffer): string {
  const decoder = new StringDecoder();
  const units = Buffer.allocUnsafe(2 * bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at += LONG_TEXT_BYTES) {
    length += units.write(decoder.write(bytes.subarray(at, at + LONG_TEXT_BYTES)), length, 'utf16le');
  }
  return units.toString('utf16le', 0, length);
}

function firstObject(line: Buffer, start: number, end: number): Piece | undefined {
  const last = line[start] === OPEN ? matchingBrace(line, start, end, 1) : undefined;
  return last === undefined ? undefined : parse(line, start, last + 1);
}

function lastObject(line: Buffer, start: number, end: number): Piece | undefined {
  const first = line[end - 1] === CLOSE ? matchingBrace(line, end - 1, start - 1, -1) : undefined;
  return first === undefined ? undefined : parse(line, first, end);
}

/** The brace that pairs with the one at `from`, looking in a direction and stopping short of `limit`. */
function matchingBrace(line: Buffer, from: number, limit: number, direction: 1 | -1): number | undefined {
  let depth = 0;
  let inString = false;
  for (let index = from; (limit - index) * direction > 0; index += direction) {
    const byte = line[index];
    if (byte === QUOTE && !isEscaped(line, index)) inString = !inString;
    if (inString || (byte !== OPEN && byte !== CLOSE)) continue;
    depth += byte === line[from] ? 1 : -1;
    if (depth === 0) return index;
  }
  return undefined;
}

/** The quote that closes the JSON string which opens at `from`, or -1. With a `step` of -1, the quote that opens it. */
export function otherQuote(bytes: Buffer, from: number, step: 1 | -1): number {
  let at = from;
  do {
    // A negative offset would make `lastIndexOf` count from the end.
    if (at + step < 0) return -1;
    at = step > 0 ? bytes.indexOf(QUOTE, at + 1) : bytes.lastIndexOf(QUOTE, at - 1);
  } while (at >= 0 && isEscaped(bytes, at));
  return at;
}

/** Whether a backslash escapes the byte at an offset. */
function isEscaped(line: Buffer, index: number): boolean {
  let slashes = 0;
  while (line[index - 1 - slashes] === BACKSLASH) slashes++;
  return slashes % 2 === 1;
}

/**
 * Whether an object is a value inside the torn record before it. Hidden payloads hold objects that look like records,
 * so one that stands where a value could is believed only if it opens just as the torn record does.
 */
function isNested(line: Buffer, tornStart: number, objectStart: number): boolean {
  const tornEnd = trimBlanks(line, tornStart, objectStart);
  if (tornEnd === tornStart || !':,['.includes(String.fromCharCode(line[tornEnd - 1] ?? 0))) return false;
  let inString = false;
  for (let index = tornStart; index < tornEnd; index++) {
    if (line[index] === QUOTE && !isEscaped(line, index)) inString = !inString;
  }
  if (inString) return false;
  const opening = line.subarray(tornStart, line.indexOf(':', tornStart) + 1);
  return !line.subarray(objectStart, objectStart + opening.length).equals(opening);
}
