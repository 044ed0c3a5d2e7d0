import type { Random } from '../random.ts';

/** Values that break careless code, as JSON text, since some cannot be made by `JSON.stringify`. */
const AWKWARD = [
  ...'null true 0 -1 0.5 1e18 -1e18 1e999 9007199254740993 [] {} [null] [[]] [{}] ""'.split(' '),
  ...['__proto__', 'constructor', 'toString', '..', '../x', '/', '\0', '\ud83d', '%', '[', '{', 'file://%'].map(
    (text) => JSON.stringify(text),
  ),
  '"+275760-09-14T00:00:00Z"',
  '{"__proto__":{"polluted":true}}',
  '{"toString":1,"valueOf":1,"toJSON":1,"length":1e9}',
  JSON.stringify('x '.repeat(50_000)),
  `${'['.repeat(20_000)}${']'.repeat(20_000)}`,
  `${'{"content":'.repeat(20_000)}0${'}'.repeat(20_000)}`,
];
const MARK = 'TURNTAIL_FUZZ_MARK';

type Holder = Record<string, unknown>;
type Place = [holder: Holder, key: string];

function placesIn(value: unknown, depth = 0): Place[] {
  if (typeof value !== 'object' || value === null || depth > 12) return [];
  return Object.entries(value).flatMap(([key, inner]): Place[] => [
    [value as Holder, key],
    ...placesIn(inner, depth + 1),
  ]);
}

/** A value under the same key elsewhere makes the most telling damage: a cycle, a repeated id, another record type. */
function borrow(key: string, donor: string, random: Random): string | undefined {
  const matches = placesIn(parse(donor)).filter(
    ([, other]) => other === key || (/id$/i.test(key) && /id$/i.test(other)),
  );
  if (!matches.length) return undefined;
  const [holder, name] = random.pick(matches);
  return JSON.stringify(holder[name]);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Drops or replaces one value of a JSON text, also inside a string that is itself JSON. Other text is replaced. */
export function mutateJson(text: string, donor: string, random: Random): string {
  const root = parse(text);
  const places = placesIn(root);
  if (!places.length) return random.pick(AWKWARD);
  const [holder, key] = random.pick(places);
  const old = holder[key];
  const replacement =
    typeof old === 'string' && placesIn(parse(old)).length
      ? JSON.stringify(mutateJson(old, old, random))
      : (random.below(3) === 0 && borrow(key, donor, random)) || random.pick(AWKWARD);
  holder[key] = random.below(8) ? MARK : undefined;
  return JSON.stringify(root).replace(`"${MARK}"`, () => replacement);
}

/** Damages values in some lines, and drops, repeats or moves others. A whole-file JSON text counts as one line. */
export function mutateLines(text: string, random: Random): string {
  const whole = parse(text) === undefined ? text.trimEnd().split('\n') : [text.trimEnd()];
  const rarity = random.pick([2, 5, 20]);
  const sure = random.below(whole.length);
  const lines = whole.flatMap((line, index) => {
    if (index !== sure && random.below(rarity)) return [line];
    if (random.below(10)) return [mutateJson(line, random.pick(whole), random)];
    return random.pick([[], [line, line], [random.pick(whole)]]);
  });
  return `${lines.join('\n')}\n`;
}
