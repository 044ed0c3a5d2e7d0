import type { Bounds, ToolCall } from '@turntail/core';
import { clipId, type Draft } from '@turntail/core/provider';

const EXCERPT_LENGTH = 320;

/** An entry that holds the query. */
export interface Hit {
  provider: string;
  session: string;
  entry: string;
  /** The call in which the match lies, if any. */
  tool?: string;
  /** At most 320 characters around the match. */
  excerpt: string;
  /** The entry's id with a hint of its position. Valid in either view, and `not_found` once the entry is undone. */
  anchor: string;
}

/** Finds the first match in an unclipped entry. */
export type Matcher = (entry: Draft, bounds: Bounds) => Pick<Hit, 'tool' | 'excerpt'> | undefined;

/** What a query matches: itself, literally and in any case. It also finds the match in a hit's excerpt. */
export const patternOf = (query: string): RegExp => new RegExp(query.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'), 'iu');

/** Looks for a query in the texts of an entry. */
export function matcherFor(query: string, technical: boolean): Matcher {
  const pattern = patternOf(query);
  const excerptIn = (texts: Iterable<string | undefined>): string | undefined => {
    for (const text of texts) {
      const match = text && pattern.exec(text);
      if (match) return excerpt(text, match.index, match[0].length);
    }
    return undefined;
  };

  return (entry, { jsonDepth }) => {
    // Only a command's notice holds text from the session. Turntail words the others.
    if (entry.role === 'notice' && entry.kind !== 'command') return undefined;
    const isResponse = entry.role === 'assistant';
    const inText = excerptIn([entry.text, isResponse && technical ? entry.reasoning : undefined]);
    if (inText !== undefined) return { excerpt: inText };
    for (const call of isResponse ? entry.tools : []) {
      const inCall = excerptIn(textsOf(call, technical, jsonDepth));
      if (inCall !== undefined) return { tool: clipId(call.id), excerpt: inCall };
    }
    return undefined;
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
