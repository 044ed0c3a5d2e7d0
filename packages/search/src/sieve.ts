// A test of raw bytes that every record holding a match passes, and nearly no other. It looks for one word of the
// query only, since exported text can be rebuilt or joined from blocks, and JSON escapes what lies between words.

const WORD = /[\p{L}\p{N}\p{M}_]+/gu;
/** A longer word is no rarer, and a match must stay short. */
const MOST_CHARACTERS = 24;

let casedLetters: string | undefined;

/** Every character that a case-insensitive search takes for this one: `K`, `k` and the Kelvin sign, for instance. */
function casesOf(character: string): string[] {
  casedLetters ??= new TextDecoder('utf-16le')
    .decode(Uint16Array.from({ length: 0x10000 }, (_, unit) => unit))
    .replace(/\P{Changes_When_Casemapped}+/gu, '');
  const candidates = casedLetters + character + character.toLowerCase() + character.toUpperCase();
  return [...new Set(candidates.match(new RegExp(character, 'giu')))];
}

const asBytes = (character: string): string =>
  Array.from(Buffer.from(character), (byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');

/** Of a pair of surrogates, the second tells more. */
const asEscape = (character: string): string =>
  character
    .charCodeAt(character.length - 1)
    .toString(16)
    .padStart(4, '0');

/** A pattern for UTF-8 read as Latin-1, or undefined if the query has no word to look for. */
export function sieveFor(query: string): RegExp | undefined {
  const [word] = (query.match(WORD) ?? []).sort((a, b) => b.length - a.length);
  if (!word) return undefined;
  const letters = [...word].slice(0, MOST_CHARACTERS).map(casesOf);

  // The usual spelling is kept free of alternatives where it can be, which lets the engine skip ahead.
  const isAscii = (character: string) => character < '\x80';
  const usual = letters.map((cases) => cases.find(isAscii) ?? `(?:${cases.map(asBytes).join('|')})`).join('');
  const oddCases = letters
    .filter((cases) => cases.some(isAscii))
    .flatMap((cases) => cases.filter((one) => !isAscii(one)));
  const escapes = new Set(letters.flat().map(asEscape));
  return new RegExp([usual, `\\\\u(?:${[...escapes].join('|')})`, ...new Set(oddCases.map(asBytes))].join('|'), 'i');
}
