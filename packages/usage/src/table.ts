// Adds sessions' subtotals to their rows.
import { pause } from '@turntail/core/internal';
import { defined } from '@turntail/core/provider';
import type { Account } from './account.ts';
import type { Caveat, Dimension, Price, SpendRow, Spent } from './api.ts';
import { type Calendar, type Period, QUARTER_MS } from './calendar.ts';
import type { Counted } from './selection.ts';
import { subtotalsOf } from './subtotals.ts';
import { Tally } from './tally.ts';

type Labels = Partial<Record<Dimension, string>>;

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
  readonly #needsDay: boolean;
  readonly #rows = new Map<string, { labels: Labels; tally: Tally }>();

  constructor(options: TableOptions) {
    this.#options = options;
    this.#needsDay = options.by.includes('day') || options.by.includes('month');
    // An id names a session only together with its provider.
    this.#dimensions = [
      ...new Set<Dimension>(options.by.includes('session') ? [...options.by, 'provider'] : options.by),
    ];
  }

  /** Adds some sessions' requests in the period, but for the copies. Returns what limits those figures. */
  async addAll(
    sessions: readonly Counted[],
    copies: ReadonlyMap<Account, ReadonlySet<number>>,
    signal: AbortSignal | undefined,
  ): Promise<Set<Caveat['code']>> {
    const caveats = new Set<Caveat['code']>();
    for (const session of sessions) {
      const turn = pause(signal);
      if (turn) await turn;
      this.#add(session, copies.get(session.account), caveats);
    }
    return caveats;
  }

  /** The rows in order, and their total. */
  finish(): { total: Spent; rows: SpendRow[] } {
    const sorted = [...this.#rows.values()].sort((a, b) => this.#compare(a.labels, b.labels));
    const total = new Tally();
    for (const { tally } of sorted) total.add(tally);
    const rows = sorted.map(({ labels, tally }) => ({ ...defined(labels), ...tally.toSpent() }));
    return { total: total.toSpent(), rows: this.#dimensions.length > 0 ? rows : [] };
  }

  #add({ account, owner }: Counted, copies: ReadonlySet<number> | undefined, caveats: Set<Caveat['code']>): void {
    const { period, calendar, price } = this.#options;
    const { ledger, provider, cwd } = account;
    // Neighbouring subtotals nearly always share their row.
    let last: { day?: string; model?: string; tally: Tally } | undefined;
    for (const { quarter, kind, tally } of ledger ? subtotalsOf(ledger, { provider, period, copies, price }) : []) {
      const { model, isTotal } = kind;
      const day = this.#needsDay ? calendar(quarter * QUARTER_MS) : undefined;
      if (!last || last.day !== day || last.model !== model) {
        last = {
          day,
          model,
          tally: this.#tallyFor({ day, month: day?.slice(0, -3), model, provider, cwd, session: owner }),
        };
      }
      last.tally.add(tally);
      if (isTotal) caveats.add('totals');
      if (account.isFromEntries) caveats.add('from_entries');
      if (tally.uncounted !== undefined) caveats.add('no_counts');
    }
  }

  #tallyFor(all: Labels): Tally {
    const key = JSON.stringify(this.#dimensions.map((dimension) => all[dimension]));
    let row = this.#rows.get(key);
    if (!row) {
      const labels = Object.fromEntries(this.#dimensions.map((dimension) => [dimension, all[dimension]]));
      row = { labels, tally: new Tally() };
      this.#rows.set(key, row);
    }
    return row.tally;
  }

  #compare(a: Labels, b: Labels): number {
    const differing = this.#dimensions.find((dimension) => a[dimension] !== b[dimension]);
    return differing === undefined ? 0 : (a[differing] ?? '') < (b[differing] ?? '') ? -1 : 1;
  }
}
