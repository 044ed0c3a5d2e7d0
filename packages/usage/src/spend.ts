import { HistoryError, type Reader } from '@turntail/core';
import { addDiagnostics, checkName, readerSet, type Source, sourceOf } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import { type Caveat, DIMENSIONS, type Spending, type SpendOptions } from './api.ts';
import { calendarOf, periodOf } from './calendar.ts';
import { copiesAmong } from './copies.ts';
import { type Counted, type Scope, Selection } from './selection.ts';
import { Table } from './table.ts';

/** What each caveat says, after the agent's name. */
const CAVEATS: Record<Caveat['code'], string> = {
  no_counts: 'has requests for which it stored no token counts. Their cost is unknown.',
  totals: "stores some tokens only as a session's total. They count on the day of its last activity.",
  from_entries: 'is counted from its entries, which miss undone turns and compactions.',
};

/**
 * Adds up what was billed, each request once: undone turns, subagents, compactions and side requests are in, and a fork's
 * copies are out. The result holds counts and names, never a conversation's text. A later call with the same readers reads
 * only the sessions that have changed.
 */
export async function spend(readers: Reader | readonly Reader[], options: SpendOptions = {}): Promise<Spending> {
  const { by = [], session, cwd, descendants, filter, timeZone, price, onProgress, signal } = checkOptions(options);
  const calendar = calendarOf(timeZone);
  const period = periodOf(options, calendar);
  const all = [...new Set([readers].flat())];
  const named = session === undefined ? undefined : await readerSet(all).find(session, { signal });
  const needsDirectory = by.includes('cwd') || cwd !== undefined || filter !== undefined;
  const scope: Scope = { cwd, descendants, filter, signal, period, needsDirectory, named, sources: all.map(sourceOf) };

  const selections: Selection[] = [];
  for (const reader of named ? [named.reader] : all) selections.push(await Selection.of(sourceOf(reader), scope));
  const countable = selections.filter(({ source }) => !source.keepsNoCounts);
  const total = countable.reduce((sum, { candidates }) => sum + candidates.length, 0);
  let sessions = 0;
  const counted = new Map<Selection, Counted[]>();
  for (const selection of countable) {
    counted.set(selection, await selection.read(() => onProgress?.({ sessions: ++sessions, total })));
  }

  const table = new Table({ by, period, calendar, price });
  const caveats: Caveat[] = [];
  // Two readers of one provider may hold the same sessions, as a store and its backup do.
  for (const provider of new Set(selections.map(({ source }) => source.provider))) {
    const own = selections.filter(({ source }) => source.provider === provider);
    const copies = copiesAmong(own.flatMap(({ accounts }) => accounts));
    const noted = new Map<Caveat['code'], Source>();
    for (const selection of own) {
      const { source } = selection;
      if (source.keepsNoCounts && (await selection.hasSessions())) noted.set('no_counts', source);
      for (const code of await table.addAll(counted.get(selection) ?? [], copies, signal)) noted.set(code, source);
    }
    for (const [code, { name }] of noted) caveats.push({ provider, code, message: `${name} ${CAVEATS[code]}` });
  }
  const problems = selections.flatMap((selection) => selection.problems);
  const skipped = [...counted.values()].flat().flatMap(({ account }) => account.ledger?.diagnostics ?? []);
  return { ...table.finish(), problems, caveats, diagnostics: addDiagnostics(skipped) };
}

function checkOptions(options: SpendOptions): SpendOptions {
  const { by = [], cwd } = options;
  const invalid = (message: string) => new HistoryError('invalid_argument', message);
  if (!Array.isArray(by)) throw invalid(`by must be an array, such as ["day"], not ${quote(by)}.`);
  for (const name of by) {
    if (!DIMENSIONS.includes(name))
      throw invalid(`Rows can be by ${DIMENSIONS.join(', ')}, but not by ${quote(name)}.`);
  }
  for (const name of ['price', 'filter', 'onProgress'] as const) {
    const value = options[name];
    if (value !== undefined && typeof value !== 'function')
      throw invalid(`${name} must be a function, not ${quote(value)}.`);
  }
  if (cwd !== undefined) checkName('cwd', cwd);
  return options;
}
