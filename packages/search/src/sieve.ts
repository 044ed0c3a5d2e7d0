// A sieve is a fast test of raw bytes. Every record that holds a match passes it, and few others do. It looks for only
// one word of the query, because an entry's text may be joined from several blocks, and JSON escapes what lies between words.
import type { Sieve } from '@turntail/core/provider';
import { createFinder, type Finder, signatureOf } from './finder.ts';

const WORD = /[\p{L}\p{N}\p{M}_]+/gu;
/** More characters would hardly make the word rarer, and a sieve's match may be at most 256 bytes. */
const MAX_WORD_LENGTH = 24;

const ESCAPE = signatureOf([Buffer.from('\\u')]);

let casedLetters: string | undefined;
let finder: Finder | undefined;

/** Every character that a case-insensitive search takes for this one: `K`, `k` and the Kelvin sign, for instance. */
function casesOf(character: string): string[] {
  casedLetters ??= new TextDecoder('utf-16le')
    .decode(Uint16Array.from({ length: 0x10000 }, (_, unit) => unit))
    .replace(/\P{Changes_When_Casemapped}+/gu, '');
  const candidates = casedLetters + character + character.toLowerCase() + character.toUpperCase();
  return [...new Set(candidates.match(new RegExp(character, 'giu')))];
}

/** The four digits of a character's `\u` escape. Of a surrogate pair it takes the second, which is the rarer. */
const asEscape = (character: string): string =>
  character
    .charCodeAt(character.length - 1)
    .toString(16)
    .padStart(4, '0');

/** The sieve of a query, or undefined if it has no word to look for. */
export function sieveFor(query: string): Sieve | undefined {
  const [word] = (query.match(WORD) ?? []).sort((a, b) => b.length - a.length);
  finder ??= createFinder();
  const load = finder;
  if (!word || !load) return undefined;
  const letters = [...word].slice(0, MAX_WORD_LENGTH).map(casesOf);

  const wordSignature: number[] = [];
  /** A letter's case that takes more bytes than its other cases would shift the rest of the word, so it is looked for alone. */
  const widerCases = new Set<string>();
  for (const cases of letters) {
    const width = Math.min(...cases.map((one) => Buffer.byteLength(one)));
    wordSignature.push(...signatureOf(cases.map((one) => Buffer.from(one)).filter(({ length }) => length === width)));
    for (const one of cases) if (Buffer.byteLength(one) > width) widerCases.add(one);
  }
  const signatures = [wordSignature, ...[...widerCases].map((one) => signatureOf([Buffer.from(one)]))];
  const escapes = new RegExp(`\\\\u(?:${[...new Set(letters.flat().map(asEscape))].join('|')})`, 'i');

  return (bytes) => {
    const contains = load(bytes);
    return signatures.some(contains) || (contains(ESCAPE) && escapes.test(bytes.toString('latin1')));
  };
}
