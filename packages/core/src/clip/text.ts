/** The longest path that any system takes. */
export const PATH_BYTES = 4096;

const encoder = new TextEncoder();
let scratch = new Uint8Array();

/** The size of a string in UTF-8. */
export const utf8Bytes: (text: string) => number =
  typeof Buffer === 'function' ? (text) => Buffer.byteLength(text) : (text) => encoder.encode(text).length;

/** The size of a value as serialized. */
export const jsonBytes = (value: unknown): number => utf8Bytes(JSON.stringify(value));

/** A size that a value cannot pass as serialized. It costs far less than the exact one, and is usually enough. */
export function jsonCeiling(value: unknown): number {
  // One UTF-16 unit takes at most the six bytes of an escape, and a number at most 25.
  if (typeof value === 'string') return 6 * value.length + 2;
  if (typeof value !== 'object' || value === null) return 25;
  if (Array.isArray(value)) return value.reduce((sum: number, item) => sum + jsonCeiling(item) + 1, 2);
  let bytes = 2;
  for (const key in value) bytes += 6 * key.length + 4 + jsonCeiling(value[key as keyof object]);
  return bytes;
}

/** Whether a value takes at most so many bytes as serialized. */
export const fitsJson = (value: unknown, bytes: number): boolean =>
  jsonCeiling(value) <= bytes || jsonBytes(value) <= bytes;

/**
 * The start of a string, as a copy. In V8 a plain slice points into the original, and would keep all of a huge one in
 * memory. Joining it to another string and slicing again forces the copy.
 */
const startOf = (text: string, length: number): string => ` ${text.slice(0, length)}`.slice(1);

/** The longest start of a string that fits, never ending inside a character. Lone surrogates become U+FFFD. */
export function clipText(text: string, bytes: number): string {
  const fits = text.length * 3 <= bytes || (text.length <= bytes && utf8Bytes(text) <= bytes);
  if (fits) return text.toWellFormed();
  if (scratch.length < bytes) scratch = new Uint8Array(bytes);
  return startOf(text, encoder.encodeInto(text, scratch.subarray(0, bytes)).read).toWellFormed();
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it is there to find
const TERMINAL_CODES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P^_X][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

/** Removes a terminal's escape sequences whole. Removing only their first character would leave text such as `[32m`. */
export const withoutTerminalCodes = (text: string): string => text.replace(TERMINAL_CODES, '');

/** The start of a text as one line, with an ellipsis if there is more. */
export function oneLine(text: string, bytes: number): string {
  const start = text.trim();
  if (start.length <= bytes && /^[!-~]+( [!-~]+)*$/.test(start)) return start;
  const window = start.slice(0, bytes * 4);
  const line = withoutTerminalCodes(window)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const whole = window.length === start.length && utf8Bytes(line) <= bytes;
  return whole ? line.toWellFormed() : `${clipText(line, bytes - utf8Bytes('…')).trimEnd()}…`;
}

/** Far more than a title shows, so that `redact` sees the whole of a secret that starts inside the title. */
const TITLE_SOURCE_LENGTH = 64 * 1024;

/** As much of a prompt as is worth keeping for a title. */
export const titleSource = (prompt: string): string => startOf(prompt.trimStart(), TITLE_SOURCE_LENGTH);

/** The largest whole number up to `max` that passes a test which every smaller one passes too, or else 0. */
export function largest(max: number, passes: (candidate: number) => boolean): number {
  let [low, high] = [0, max];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
