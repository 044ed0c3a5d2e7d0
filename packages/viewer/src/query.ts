import type { MatchMode } from '@turntail/search';
import { patternOf, termsOf } from '@turntail/search/pattern';

/** What was typed, as a search takes it: words in any order, or a phrase if it is in quotation marks. */
export function parseQuery(typed: string): { query: string; match: MatchMode } {
  const phrase = /^["“](.+)["”]$/.exec(typed.trim())?.[1];
  return phrase ? { query: phrase, match: 'phrase' } : { query: typed.trim(), match: 'words' };
}

/** A pattern for each thing that must be found, longest first. */
export function termsIn(typed: string): RegExp[] {
  const { query, match } = parseQuery(typed);
  return termsOf(query, match).map((term) => patternOf(term));
}

/** Every place in a text where one of the terms is found. */
export const matchesIn = (text: string, terms: RegExp[]): RegExpExecArray[] =>
  terms.length > 0 ? [...text.matchAll(new RegExp(terms.map(({ source }) => source).join('|'), 'giu'))] : [];
