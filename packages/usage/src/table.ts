// Adds requests to their rows.
import type { Usage } from '@turntail/core';
import { addUsage, defined } from '@turntail/core/provider';
import type { Caveat, Dimension, Price, SpendRow, Spent } from './api.ts';
import type { Calendar, Period } from './calendar.ts';
import type { Kind, Ledger } from './ledger.ts';
import type { Counted } from './selection.ts';

type Labels = Partial<Record<Dimension, string>>;

/** A sum in progress. It has every field from the start, which keeps adding to it fast. */
type Sum = Spent & { labels: Labels };

/** How a table is made. */
export interface TableOptions {
  by: readonly Dimension[];
  period: Period;
  calendar: Calendar;
  price?: Price;
}

/** The rows of one call. */
export class Table {
  readonly #options: TableOptions;
  readonly #dimensions: Dimension[];
  readonly #sums = new Map<string, Sum>();

  constructor(options: TableOptions) {
    this.#options = options;
    // An id names a session only together with its provider.
    this.#dimensions = [
      ...new Set<Dimension>(options.by.includes('session') ? [...options.by, 'provider'] : options.by),
    ];
  }

  /** Adds a session's requests in the period, but for the copies. Returns what limits those figures. */
  add({ account, owner }: Counted, isCopy: (key: number) => boolean): Set<Caveat['code']> {
    const { by, period, calendar } = this.#options;
    const { ledger, session } = account;
    const needsDay = by.includes('day') || by.includes('month');
    const caveats = new Set<Caveat['code']>();
    // Neighbouring requests nearly always share their row.
    let last: { day?: string; kind: Kind; sum: Sum } | undefined;

    ledger?.times.forEach((time, index) => {
      if (time < period.from || time >= period.to || isCopy(ledger.keys[index] ?? 0)) return;
      const day = needsDay ? calendar(time) : undefined;
      const kind = ledger.kind(index);
      if (last?.kind !== kind || last.day !== day) {
        const { provider, cwd } = session;
        const sum = this.#sumFor({ day, month: day?.slice(0, -3), model: kind.model, provider, cwd, session: owner });
        last = { day, kind, sum };
        if (kind.isTotal) caveats.add('totals');
        if (account.isFromEntries) caveats.add('from_entries');
      }
      if (!this.#addRequest(last.sum, ledger, index, session.provider)) caveats.add('no_counts');
    });
    return caveats;
  }

  /** The rows in order, and their total. */
  finish(): { total: Spent; rows: SpendRow[] } {
    const sums = [...this.#sums.values()].sort((a, b) => this.#compare(a.labels, b.labels));
    const rows = sums.map(({ labels, usage, ...spent }) => defined({ ...labels, ...spent, usage: defined(usage) }));
    return {
      total: rows.reduce(addSpent, { requests: 0, usage: {}, unpriced: 0 }),
      rows: this.#dimensions.length > 0 ? rows : [],
    };
  }

  /** Returns whether the request has counts. */
  #addRequest(sum: Sum, ledger: Ledger, index: number, provider: string): boolean {
    const { price } = this.#options;
    const { count = 1 } = ledger.kind(index);
    sum.requests += count;

    const recorded = ledger.recordedUsd(index);
    const estimated = recorded === undefined && price ? ledger.estimatedUsd(index, provider, price) : undefined;
    sum.recordedUsd = plus(sum.recordedUsd, recorded);
    sum.estimatedUsd = plus(sum.estimatedUsd, estimated);
    if ((recorded ?? estimated) === undefined) sum.unpriced += count;

    const usage = ledger.usage(index);
    if (usage) addInPlace(sum.usage, usage);
    else sum.uncounted = plus(sum.uncounted, count);
    return usage !== undefined;
  }

  #sumFor(all: Labels): Sum {
    const key = JSON.stringify(this.#dimensions.map((dimension) => all[dimension]));
    const sum = this.#sums.get(key) ?? {
      labels: Object.fromEntries(this.#dimensions.map((dimension) => [dimension, all[dimension]])),
      requests: 0,
      usage: { input: undefined, output: undefined, cacheRead: undefined, cacheWrite: undefined },
      recordedUsd: undefined,
      estimatedUsd: undefined,
      unpriced: 0,
      uncounted: undefined,
    };
    this.#sums.set(key, sum);
    return sum;
  }

  #compare(a: Labels, b: Labels): number {
    const differing = this.#dimensions.find((dimension) => a[dimension] !== b[dimension]);
    return differing === undefined ? 0 : (a[differing] ?? '') < (b[differing] ?? '') ? -1 : 1;
  }
}

/** A sum that stays unknown until one of its terms is known. */
const plus = (sum: number | undefined, more: number | undefined): number | undefined =>
  more === undefined ? sum : (sum ?? 0) + more;

function addInPlace(sum: Usage, more: Usage): void {
  sum.input = plus(sum.input, more.input);
  sum.output = plus(sum.output, more.output);
  sum.cacheRead = plus(sum.cacheRead, more.cacheRead);
  sum.cacheWrite = plus(sum.cacheWrite, more.cacheWrite);
}

const addSpent = (sum: Spent, more: Spent): Spent =>
  defined({
    requests: sum.requests + more.requests,
    usage: addUsage(sum.usage, more.usage) ?? {},
    recordedUsd: plus(sum.recordedUsd, more.recordedUsd),
    estimatedUsd: plus(sum.estimatedUsd, more.estimatedUsd),
    unpriced: sum.unpriced + more.unpriced,
    uncounted: plus(sum.uncounted, more.uncounted),
  });
