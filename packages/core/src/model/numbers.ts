// The checks of numeric options, for readers, feeds and the stores that run in a browser.
import { HistoryError, quote } from './errors.ts';

/** The values that a numeric option accepts: the whole numbers from `min` to `max`, or any `positive` one up to `max`. */
export interface NumberRange {
  /** Default 1. */
  min?: number | 'positive';
  /** Default `Infinity`, which is then a value too. */
  max?: number;
}

/** Gives the value of a numeric option, or throws `invalid_argument` with its name and range. */
export function checkNumber(name: string, value: unknown, { min = 1, max = Infinity }: NumberRange = {}): number {
  if (typeof value === 'number' && value <= max) {
    if (min === 'positive' ? value > 0 : value >= min && Math.floor(value) === value) return value;
  }
  const hasMax = max < Number.MAX_SAFE_INTEGER;
  const expected =
    min === 'positive'
      ? `a positive number${hasMax ? ` of at most ${max}` : ''}`
      : `a whole number ${hasMax ? `from ${min} to ${max}` : `of at least ${min}`}`;
  throw new HistoryError('invalid_argument', `${name} must be ${expected}, not ${quote(value)}.`);
}

/** Checks a host's `bounds` or `limits`, and fills in the defaults. A name that has no default is an error. */
export function resolveNumbers<Name extends string>(
  noun: 'bound' | 'limit',
  defaults: Readonly<Record<Name, number>>,
  given: Partial<Record<Name, number>> | undefined,
  rangeOf: (name: Name) => NumberRange | undefined,
): Record<Name, number> {
  const resolved: Record<Name, number> = { ...defaults };
  for (const [name, value] of Object.entries(given ?? {}) as [Name, unknown][]) {
    if (!Object.hasOwn(defaults, name)) {
      const known = Object.keys(defaults).join(', ');
      throw new HistoryError(
        'invalid_argument',
        `There is no ${noun} called ${quote(name)}. The ${noun}s are ${known}.`,
      );
    }
    if (value !== undefined) resolved[name] = checkNumber(`${noun}s.${name}`, value, rangeOf(name));
  }
  return resolved;
}
