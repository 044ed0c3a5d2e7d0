// A session's requests, added up by the quarter of an hour. That is fine enough for a day in any time zone, so the sums are
// kept, and a later call neither unpacks nor prices those requests again.
import { HistoryError } from '@turntail/core';
import { quote } from '@turntail/core/provider';
import type { Price } from './api.ts';
import { isoOf, type Period, QUARTER_MS } from './calendar.ts';
import type { Ledger, LedgerRequest } from './ledger.ts';
import type { Kind } from './ledger-draft.ts';
import { Tally } from './tally.ts';

/** Some requests of one kind in one quarter of an hour. */
export interface Subtotal {
  /** Counted from the epoch. */
  quarter: number;
  kind: Kind;
  tally: Tally;
}

/** Which of a session's requests count, and how they are priced. */
export interface Terms {
  provider: string;
  period: Period;
  /** The keys of the requests that count in another session. */
  copies?: ReadonlySet<number>;
  price?: Price;
}

const kept = new WeakMap<Ledger, { price?: Price; leftOut: string; subtotals: Subtotal[] }>();

/** The sums of a session's own requests in a period. */
export function subtotalsOf(ledger: Ledger, terms: Terms): readonly Subtotal[] {
  const { period, price } = terms;
  if (ledger.lastAt < period.from || ledger.firstAt >= period.to) return [];
  const leftOut = describeLeftOut(ledger, terms);
  const known = kept.get(ledger);
  if (known && known.price === price && known.leftOut === leftOut) return known.subtotals;
  const subtotals = addUp(ledger, terms);
  kept.set(ledger, { price, leftOut, subtotals });
  return subtotals;
}

/** A short text that is the same for terms that leave out the same requests. It is empty if all count. */
function describeLeftOut({ firstAt, lastAt }: Ledger, { period: { from, to }, copies }: Terms): string {
  const start = firstAt < from ? `from ${from} ` : '';
  const end = lastAt >= to ? `to ${to} ` : '';
  return start + end + (copies ? `but ${copies.size} ${[...copies].reduce((sum, key) => sum + key)}` : '');
}

function addUp(ledger: Ledger, terms: Terms): Subtotal[] {
  const { period, copies } = terms;
  const subtotals = new Map<number, Subtotal>();
  // Neighbouring requests nearly always share their subtotal.
  let last: Subtotal | undefined;
  ledger.forEach((request) => {
    const { at, key, kind } = request;
    if (at < period.from || at >= period.to || copies?.has(key)) return;
    const quarter = Math.floor(at / QUARTER_MS);
    if (last?.quarter !== quarter || last.kind !== kind) {
      const place = quarter * ledger.kinds.length + ledger.kinds.indexOf(kind);
      last = subtotals.get(place) ?? { quarter, kind, tally: new Tally() };
      subtotals.set(place, last);
    }
    last.tally.addRequest(request, estimate(request, terms));
  });
  return [...subtotals.values()];
}

/** What `price` says of a request whose cost the agent did not record. */
function estimate({ at, kind, usage, recordedUsd }: LedgerRequest, { provider, price }: Terms): number | undefined {
  if (!price || !usage || recordedUsd !== undefined) return undefined;
  const { model, isTotal } = kind;
  const usd = price({ provider, model, at: isoOf(at), usage, isTotal });
  if (usd === undefined || (Number.isFinite(usd) && usd >= 0)) return usd;
  throw new HistoryError(
    'invalid_argument',
    `price must return a number of dollars or undefined, but for the model ${quote(model)} it returned ${quote(usd)}.`,
  );
}
