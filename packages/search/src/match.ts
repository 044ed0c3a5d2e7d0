import type { Bounds, Entry, ToolCall } from '@turntail/core';
import { clipId, type Draft } from '@turntail/core/provider';
import { type MatchMode, patternOf, termsOf } from './pattern.ts';

const EXCERPT_LENGTH = 320;

/** An entry that holds the query. */
export interface Hit {
  provider: string;
  session: string;
  entry: string;
  role: Entry['role'];
  /** The entry's time, where the store has it. */
  timestamp?: string;
  /** The session's title and directory. */
  title?: string;
  cwd?: string;
  /** The call in which the match lies, if any. */
  tool?: string;
  /** At most 320 characters around the match. */
  excerpt: string;
  /** The entry's id with a hint of its position. Valid in either view, and `not_found` once the entry is undone. */
  anchor: string;
}

/** Finds a match in an unclipped entry. */
export type Matcher = (entry: Draft, bounds: Bounds) => Pick<Hit, 'tool' | 'excerpt'> | undefined;

/** Whether a text holds a query. */
export function testFor(query: string, match: MatchMode): (text: string) => boolean {
  const patterns = termsOf(query, match).map((term) => patternOf(term));
  return (text) => patterns.every((pattern) => pattern.test(text));
}

/** Looks for a query in the texts of an entry. Its words may lie in different ones, and the excerpt is of the one with most. */
export function matcherFor(query: string, match: MatchMode, technical: boolean): Matcher {
  const patterns = termsOf(query, match).map((term) => patternOf(term));

  return (entry, { jsonDepth }) => {
    // Only a command's notice holds text from the session. Turntail words the others.
    if (entry.role === 'notice' && entry.kind !== 'command') return undefined;
    const found = new Set<RegExp>();
    let best: { first: RegExpExecArray; count: number; call?: ToolCall } | undefined;

    /** Notes the terms in a text, and says whether it has them all. */
    function isWholeIn(text: string | undefined, call?: ToolCall): boolean {
      let first: RegExpExecArray | undefined;
      let count = 0;
      for (const pattern of patterns) {
        const place = text && pattern.exec(text);
        if (!place) continue;
        found.add(pattern);
        first ??= place;
        count++;
      }
      if (first && count > (best?.count ?? 0)) best = { first, count, call };
      return count === patterns.length;
    }

    function isWholeInCall(call: ToolCall): boolean {
      for (const text of textsOf(call, technical, jsonDepth)) if (isWholeIn(text, call)) return true;
      return false;
    }

    const isFound =
      isWholeIn(entry.text) ||
      (entry.role === 'assistant' && ((technical && isWholeIn(entry.reasoning)) || entry.tools.some(isWholeInCall))) ||
      found.size === patterns.length;
    if (!isFound || !best) return undefined;
    const { first, call } = best;
    return { ...(call && { tool: clipId(call.id) }), excerpt: excerpt(first.input, first.index, first[0].length) };
  };
}

/** Questions and their answers are part of the conversation, so a plain search has them too. */
function* textsOf(call: ToolCall, technical: boolean, depth: number): Generator<string | undefined> {
  for (const { question, options, answer } of call.questions ?? []) yield* [question, ...options, answer];
  if (!technical) return;
  yield call.name;
  yield* stringsIn(call.input, depth);
  yield call.output;
  for (const { text } of call.plan ?? []) yield text;
}

function* stringsIn(value: unknown, depth: number): Generator<string> {
  if (typeof value === 'string') yield value;
  if (typeof value !== 'object' || value === null || depth === 0) return;
  for (const inner of Object.values(value)) yield* stringsIn(inner, depth - 1);
}

/** The match, with as much before it as after it, and no half of a character at either end. */
function excerpt(text: string, index: number, length: number): string {
  const lead = Math.max(0, Math.floor((EXCERPT_LENGTH - length) / 2));
  const start = Math.max(0, Math.min(index - lead, text.length - EXCERPT_LENGTH));
  // V8 keeps the whole text in memory for as long as a slice of it lives, so the slice is cloned.
  return structuredClone(text.slice(start, start + EXCERPT_LENGTH))
    .replace(/^[\uDC00-\uDFFF]|[\uD800-\uDBFF]$/g, '')
    .toWellFormed();
}
