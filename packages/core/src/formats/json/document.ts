// Splits a JSON document into its records and its other fields. Each is parsed only when it is asked for.
import { parseJson } from '../../encoding/json.ts';
import { HistoryError, quote } from '../../model/errors.ts';
import type { Scan } from '../../provider/scan.ts';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  nextToken,
  OPEN_ARRAY,
  OPEN_OBJECT,
  otherEnd,
  QUOTE,
  type Span,
} from './syntax.ts';

const BYTE_ORDER_MARK = Buffer.from('\uFEFF');
/** Three bytes of text can be a record, so the size of a file does not bound the memory that its spans take. */
const MAX_RECORDS = 1_000_000;
const MAX_FIELDS = 1000;
/** Splitting offers to pause once for this many bytes, because reading the clock for every record is slow. */
const PAUSE_BYTES = 64 * 1024;

/** The unparsed values of a document's fields, by name. */
export type RawFields = Map<string, Buffer>;

/** A JSON document, or as much of one as could be split. */
export interface Document {
  /** `cut` if the bytes end or are damaged before the document does, and `foreign` if they do not start as one. */
  state: 'whole' | 'cut' | 'foreign';
  fields: RawFields;
  /** The bytes from the bracket that opens the list of records. Undefined if that was not reached. */
  list?: Buffer;
  /** Where each whole record lies in `list`. These offsets stay the same when a field before the list changes. */
  records: Span[];
}

/** Splits the bytes of a file. Its records are the array in the field `listName`, or without one, the document itself. */
export async function splitDocument(
  path: string,
  bytes: Buffer,
  listName: string | undefined,
  scan: Scan,
): Promise<Document> {
  const document: Document = { state: 'cut', fields: new Map(), records: [] };
  let pausedAt = 0;

  /** Goes through the items of an array or object, and gives the offset of its closing byte, or -1. */
  async function eachItem(open: number, readItem: (start: number) => number | Promise<number>): Promise<number> {
    const closer = bytes[open] === OPEN_ARRAY ? CLOSE_ARRAY : CLOSE_OBJECT;
    let at = nextToken(bytes, open + 1);
    while (bytes[at] !== closer) {
      if (at - pausedAt >= PAUSE_BYTES) {
        pausedAt = at;
        await scan.pause();
      }
      const reading = readItem(at);
      const last = typeof reading === 'number' ? reading : await reading;
      if (last < 0) return -1;
      at = nextToken(bytes, last + 1);
      if (bytes[at] === COMMA) at = nextToken(bytes, at + 1);
      else if (bytes[at] !== closer) return -1;
    }
    return at;
  }

  function readList(open: number): Promise<number> {
    document.list = bytes.subarray(open);
    document.records = [];
    return eachItem(open, (start) => {
      const last = otherEnd(bytes, start);
      if (last >= 0) document.records.push({ start: start - open, end: last + 1 - open });
      if (document.records.length <= MAX_RECORDS) return last;
      throw new HistoryError('too_large', `${quote(path)} holds over a million records. Read a shortened copy.`);
    });
  }

  async function readField(start: number): Promise<number> {
    const nameEnd = bytes[start] === QUOTE ? otherEnd(bytes, start) : -1;
    const colon = nextToken(bytes, nameEnd + 1);
    if (nameEnd < 0 || bytes[colon] !== COLON) return -1;
    const name = nameAt(bytes, start, nameEnd);
    const value = nextToken(bytes, colon + 1);
    const isArray = bytes[value] === OPEN_ARRAY;
    if (isArray && name === listName) return readList(value);
    // Another array may be as long as the list, so it is passed with pauses too.
    const last = isArray ? await eachItem(value, (item) => otherEnd(bytes, item)) : otherEnd(bytes, value);
    if (last >= 0 && document.fields.size < MAX_FIELDS) document.fields.set(name, bytes.subarray(value, last + 1));
    return last;
  }

  const marked = BYTE_ORDER_MARK.subarray(0, bytes.length);
  const first = nextToken(bytes, marked.equals(bytes.subarray(0, marked.length)) ? marked.length : 0);
  if (first === bytes.length) return document;
  // UTF-16 text has a NUL after its first byte.
  if (bytes[first] !== (listName === undefined ? OPEN_ARRAY : OPEN_OBJECT) || bytes[first + 1] === 0) {
    return { ...document, state: 'foreign' };
  }
  const last = await (listName === undefined ? readList(first) : eachItem(first, readField));
  if (last >= 0 && nextToken(bytes, last + 1) === bytes.length) document.state = 'whole';
  return document;
}

/** The fields that lie wholly in the last bytes of a long document. They are found backwards from its closing brace. */
export function trailingFields(tail: Buffer): RawFields {
  const fields: RawFields = new Map();
  let after = nextToken(tail, tail.length - 1, -1);
  // A file that is cut short may end with an inner object. If the document is indented, so is that object's brace.
  if (tail[after] !== CLOSE_OBJECT || /[ \t]/.test(tail.toString('latin1', after - 1, after))) return fields;
  for (;;) {
    const valueEnd = nextToken(tail, after - 1, -1);
    const value = otherEnd(tail, valueEnd, -1);
    const colon = nextToken(tail, value - 1, -1);
    const nameEnd = nextToken(tail, colon - 1, -1);
    const name = tail[colon] === COLON && tail[nameEnd] === QUOTE ? otherEnd(tail, nameEnd, -1) : -1;
    after = nextToken(tail, name - 1, -1);
    // An object that starts within the tail is an inner one too.
    if (tail[after] === OPEN_OBJECT) return new Map();
    if (tail[after] !== COMMA) return fields;
    fields.set(nameAt(tail, name, nameEnd), tail.subarray(value, valueEnd + 1));
  }
}

/** Some fields as an object that parses a value only when it is read. */
export function lazyFields(fields: RawFields): object {
  const object = {};
  for (const [name, value] of fields) {
    Object.defineProperty(object, name, { enumerable: true, get: () => parseJson(value.toString()) });
  }
  return object;
}

const nameAt = (bytes: Buffer, first: number, last: number): string =>
  String(parseJson(bytes.toString('utf8', first, last + 1)));
