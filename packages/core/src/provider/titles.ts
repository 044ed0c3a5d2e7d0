// A call's title is the one line that a collapsed row shows, so it should say what the call was about.

/** Arguments that say what a call is about, in most tools that have them. The most telling come first. */
const TELLING_FIELDS = [
  ...['command', 'cmd', 'file_path', 'filePath', 'path', 'pattern', 'query', 'queries', 'url', 'urls', 'uri'],
  ...['description', 'prompt', 'title', 'subject', 'question', 'task', 'file', 'filename', 'files', 'paths'],
  ...['sql', 'code', 'script', 'expression', 'element', 'selector', 'name', 'message', 'text'],
];

/** A title would put these on every row of a list. */
const SECRET_FIELD = /password|passwd|secret|token|api[-_]?key|authorization|credential|cookie/i;

/** How many levels of nested arguments are searched. */
const MAX_DEPTH = 2;

/** A title is one short line, so more of a list or a text than this is never shown. */
const MAX_ITEMS = 8;
const MAX_SCORED_LENGTH = 80;

/**
 * The argument that best says what a call does: one of the tool's own `fields`, else one that is telling in most tools,
 * else the text that reads most like words. A call that has only numbers or ids is titled by its name and the first of them.
 */
export function titleOf(name: string, input: unknown, fields: readonly string[] = []): string {
  if (typeof input === 'string') return /\S/.test(input) ? input : name;
  if (typeof input !== 'object' || input === null) return name;
  const record = input as Record<string, unknown>;
  for (const list of [fields, TELLING_FIELDS]) {
    for (const field of list) {
      const text = asText(record[field]);
      if (text !== undefined && !isNumeric(text)) return text;
    }
  }

  const values = scalarsIn(record, MAX_DEPTH);
  const texts = values.filter((value) => !isNumeric(value) && !isId(value));
  const [best] = texts.sort((a, b) => wordiness(b) - wordiness(a));
  return best ?? (values.length > 0 ? `${name} ${values[0]}` : name);
}

/** A string that is not blank, or a list of strings as one. */
function asText(value: unknown): string | undefined {
  const isList = Array.isArray(value) && value.every((item) => typeof item === 'string');
  const text = isList ? value.slice(0, MAX_ITEMS).join(' ') : value;
  return typeof text === 'string' && /\S/.test(text) ? text : undefined;
}

/** The strings and numbers among a call's arguments, in the order written, without those that may be secrets. */
function scalarsIn(record: object, depth: number): string[] {
  const entries = Array.isArray(record) ? Object.entries(record.slice(0, MAX_ITEMS)) : Object.entries(record);
  return entries.flatMap(([field, value]) => {
    if (SECRET_FIELD.test(field)) return [];
    if (typeof value === 'number') return String(value);
    const isNested = typeof value === 'object' && value !== null && depth > 0;
    return asText(value) ?? (isNested ? scalarsIn(value, depth - 1) : []);
  });
}

const isNumeric = (text: string): boolean => /^[\d\s.#-]+$/.test(text);

/** A UUID, a hash or a generated handle: one word with a digit in it. */
const isId = (text: string): boolean => /^[\w-]{6,}$/.test(text) && /\d/.test(text);

/** Longer texts say more than the single words that options take, up to the length of a line. */
const wordiness = (text: string): number => Math.min(text.length, MAX_SCORED_LENGTH);
