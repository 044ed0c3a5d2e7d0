// A test of raw bytes that every record holding a match passes, and nearly no other. It looks for one word of the
// query only, since exported text can be rebuilt or joined from blocks, and JSON escapes what lies between words.
import type { Sieve } from '@turntail/core/provider';
import { createFinder, type Finder, signatureOf } from './finder.ts';

const WORD = /[\p{L}\p{N}\p{M}_]+/gu;
/** A longer word is no rarer, and a match must stay short. */
const MOST_CHARACTERS = 24;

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

/** Of a pair of surrogates, the second tells more. */
const asEscape = (character: string): string =>
  character
    .charCodeAt(character.length - 1)
    .toString(16)
    .padStart(4, '0');

/** The sieve of a query, or undefined if it has no word to look for. */
export function sieveFor(query: string): Sieve | undefined {
  const [word] = (query.match(WORD) ?? []).sort((a, b) => b.length - a.length);
  finder ??= createFinder();
  const take = finder;
  if (!word || !take) return undefined;
  const letters = [...word].slice(0, MOST_CHARACTERS).map(casesOf);

  const usual: number[] = [];
  /** A case that is longer than its letter's others would shift the rest of the word, so it is looked for alone. */
  const odd = new Set<string>();
  for (const cases of letters) {
    const width = Math.min(...cases.map((one) => Buffer.byteLength(one)));
    usual.push(...signatureOf(cases.map((one) => Buffer.from(one)).filter(({ length }) => length === width)));
    for (const one of cases) if (Buffer.byteLength(one) > width) odd.add(one);
  }
  const signatures = [usual, ...[...odd].map((one) => signatureOf([Buffer.from(one)]))];
  const escapes = new RegExp(`\\\\u(?:${[...new Set(letters.flat().map(asEscape))].join('|')})`, 'i');

  return (bytes) => {
    const holds = take(bytes);
    return signatures.some(holds) || (holds(ESCAPE) && escapes.test(bytes.toString('latin1')));
  };
}
