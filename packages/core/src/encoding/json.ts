/** Any value that survives `JSON.stringify` unchanged. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

// `JSON.parse` cannot be stopped, and two bytes of text can become an object of fifty. So the values are counted first.

const MOST_VALUES = 1_000_000;

/** Whether a JSON text has more values, or levels, than can be parsed in a small heap. */
export function isTooDense(text: string): boolean {
  if (text.length <= MOST_VALUES) return false;
  const marks = /["{[,]/g;
  let values = 0;
  for (let mark = marks.exec(text); mark && values <= MOST_VALUES; mark = marks.exec(text)) {
    if (mark[0] === '"') marks.lastIndex = afterString(text, mark.index);
    else values++;
  }
  return values > MOST_VALUES;
}

function afterString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let slashes = 0;
    while (text[quote - 1 - slashes] === '\\') slashes++;
    if (slashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

/** The value of a text that should be JSON, such as a call's arguments. Undefined if it is not, or has over a million values. */
export function parseJson(text: unknown): unknown {
  try {
    return typeof text === 'string' && !isTooDense(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Drops the properties that are undefined, since JSON has no such value. */
export function defined<T extends object>(value: T): T {
  const kept: Partial<T> = {};
  for (const key in value) if (value[key] !== undefined) kept[key] = value[key];
  return kept as T;
}
