// What a query matches. It needs nothing of Node, so that a page can mark the matches too.

/** `phrase`: the query as it is written. `words`: each of its words, in any order. */
export type MatchMode = 'phrase' | 'words';

const escaped = (text: string): string => text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');

/** The texts that must all be found in an entry. Longest first, so that a word is not taken for a shorter one that starts it. */
export const termsOf = (query: string, match: MatchMode = 'phrase'): string[] =>
  match === 'words' ? [...new Set(query.match(/\S+/g))].sort((a, b) => b.length - a.length) : [query];

/** Matches the query, or with `words` any one of its words, literally and in any case. It finds the match in an excerpt. */
export const patternOf = (query: string, match?: MatchMode): RegExp =>
  new RegExp(termsOf(query, match).map(escaped).join('|'), 'iu');
