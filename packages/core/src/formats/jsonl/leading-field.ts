import { parse } from 'node:path';
import { type Files, statOf } from '../../files/confined.ts';

/** Enough for the first few fields of an object, however it is indented. */
const HEAD_BYTES = 1024;
/** The largest document that is parsed whole for an id that is not among those. */
const DOCUMENT_BYTES = 4 * 1024 * 1024;

/**
 * A text field among the first of a file's first object. Only the start is read, so the file may be JSON lines or one
 * document. A value that has an escape in it is not found.
 */
export function leadingField(files: Files, path: string, name: string): string | undefined {
  const fields = files.readText(path, HEAD_BYTES)?.matchAll(/"(\w+)"\s*:\s*"([^"\\]*)"/g) ?? [];
  return Array.from(fields).find(([, key]) => key === name)?.[2];
}

/**
 * A session's id from a leading field, for a `locate` that cannot tell it from the file's name. A file without the field goes
 * by the id that is `wanted` or by its stem, so that opening it says what is wrong. An empty one is in the middle of a save.
 */
export function recordedId(files: Files, path: string, field: string, wanted?: string): string | undefined {
  // A tool that sorts a document's keys can move the field behind its records.
  const id: unknown = leadingField(files, path, field) ?? Object(files.readJson(path, DOCUMENT_BYTES))[field];
  if (typeof id === 'string') return id;
  return wanted ?? (statOf(path)?.size === 0 ? undefined : parse(path).name);
}
