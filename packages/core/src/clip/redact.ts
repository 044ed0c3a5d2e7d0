// Applies a host's `redact` to what a provider gives, before anything else sees it. Every string is redacted unless it is
// named here, so a field that is added later is covered from the start.
import { MAX_JSON_DEPTH } from '../model/bounds.ts';
import { HistoryError, quote } from '../model/errors.ts';
import type { Redact } from '../model/options.ts';
import type { Hunk } from '../provider/draft.ts';

/** The fields that hold an id, a time or one of our own words. */
const KEPT_FIELDS = new Set([
  ...['id', 'resumeId', 'parent', 'parentCall', 'forkedFrom', 'subagent', 'task'],
  ...['timestamp', 'createdAt', 'updatedAt'],
  ...['role', 'kind', 'status', 'reason', 'op', 'use', 'omitted', 'problem', 'mediaType'],
]);

/** A host's function, checked. One that gave nothing back would otherwise look like a session with no text. */
export function checkRedact(redact: Redact): Redact {
  if (typeof redact !== 'function') {
    throw new HistoryError(
      'invalid_argument',
      `redact must be a function from a string to a string, not ${quote(redact)}.`,
    );
  }
  return (text) => {
    const result: unknown = text && redact(text);
    if (typeof result === 'string') return result;
    throw new HistoryError('invalid_argument', `redact must return a string at once, not ${quote(result)}.`);
  };
}

/** A copy of a draft, a description or a plan, with its texts redacted. */
export function redacted<T>(value: T, redact: Redact): T {
  return copy(value, redact) as T;
}

function copy(value: unknown, redact: Redact): unknown {
  if (typeof value === 'string') return redact(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => copy(item, redact));
  return Object.fromEntries(Object.entries(value).map(([field, item]) => [field, copyField(field, item, redact)]));
}

function copyField(field: string, value: unknown, redact: Redact): unknown {
  if (value === undefined || KEPT_FIELDS.has(field)) return value;
  if (field === 'input') return copyInput(value, redact, MAX_JSON_DEPTH);
  if (field === 'hunks') return (value as Hunk[]).map((hunk) => copyHunk(hunk, redact));
  if (field !== 'readOutput') return copy(value, redact);
  return () => copy((value as () => string | undefined)(), redact);
}

/** In a call's input the keys came from the store too. What lies too deep is never exported, so it is not copied. */
function copyInput(value: unknown, redact: Redact, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return copy(value, redact);
  if (depth === 0) return [];
  if (Array.isArray(value)) return value.map((item) => copyInput(item, redact, depth - 1));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [redact(key), copyInput(item, redact, depth - 1)]),
  );
}

/** The signs in a patch would hide a secret of several lines, so its two sides are redacted as the file had them. */
function copyHunk(hunk: Hunk, redact: Redact): Hunk {
  if (!('lines' in hunk)) return { ...hunk, before: redact(hunk.before), after: redact(hunk.after) };
  const side = (sign: string) =>
    hunk.lines
      .flatMap((line) => (line === '' || line[0] === ' ' || line[0] === sign ? `${line.slice(1)}\n` : []))
      .join('');
  const [before, after] = [side('-'), side('+')];
  const clean = { before: redact(before), after: redact(after) };
  // A redacted side is not what the file held, so it gets no line numbers.
  return clean.before === before && clean.after === after ? hunk : clean;
}
