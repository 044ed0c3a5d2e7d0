// Agents name the same few inputs in many ways. Names are compared without their case and underscores.
import type { Json } from '@turntail/core';

const FIELDS = {
  path: ['filepath', 'notebookpath', 'absolutepath', 'targetfile', 'path', 'file', 'paths', 'filepaths'],
  searchPath: ['searchpath', 'searchdirectory', 'directorypath', 'targetdirectory', 'path'],
  command: ['command', 'cmd', 'commandline'],
  code: ['code', 'script', 'chars'],
  directory: ['workdir', 'cwd', 'workingdirectory'],
  patch: ['patch', 'patchtext', 'input'],
  description: ['description'],
  task: ['prompt', 'task', 'tasks', 'message', 'goal', 'subagents'],
  firstLine: ['offset', 'lineoffset', 'startline'],
  lastLine: ['endline'],
  lineCount: ['limit', 'nlines'],
} as const;

type Field = keyof typeof FIELDS;

/** A call's input, by what its fields mean. */
export interface Input {
  has(field: Field): boolean;
  /** The field's text. An input that is nothing but text is any tool's `patch` or `code`. */
  text(field: Field): string | undefined;
  /** The field's text, or its list of texts. */
  texts(field: Field): string[];
  /** The field's value, if it is a whole number of at least 1. */
  count(field: Field): number | undefined;
}

/** Reads an input of any shape. */
export function readInput(input: Json): Input {
  const entries = typeof input === 'string' ? { patch: input, code: input } : (input ?? {});
  const values = new Map<string, Json>();
  for (const [name, value] of Object.entries(entries)) values.set(name.toLowerCase().replaceAll('_', ''), value);
  const get = (field: Field) => FIELDS[field].map((name) => values.get(name)).find(Boolean);

  return {
    has: (field) => get(field) !== undefined,
    text(field) {
      const value = get(field);
      return typeof value === 'string' ? value : undefined;
    },
    texts: (field) => [get(field)].flat().filter((value) => typeof value === 'string'),
    count(field) {
      const value = get(field);
      return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? value : undefined;
    },
  };
}
