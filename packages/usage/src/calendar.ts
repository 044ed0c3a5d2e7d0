// Days in a time zone, and the period that a caller asks for.
import { HistoryError } from '@turntail/core';
import { parseIsoTime } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';

/** Every zone's offset is a multiple of a quarter of an hour, so no day starts inside one. */
export const QUARTER_MS = 15 * 60_000;
const HOUR_MS = 60 * 60_000;
const DAY_MS = 24 * HOUR_MS;
/** No zone is further ahead of UTC. */
const MAX_OFFSET_MS = 15 * HOUR_MS;

const DATE = /^\d{4}-\d\d-\d\d$/;
const OFFSET = /GMT([+-])(\d\d):(\d\d)/;

/** Gives the date, such as `2026-03-29`, of a time in epoch milliseconds. */
export type Calendar = (time: number) => string;

/** The times from `from` up to but not including `to`, in epoch milliseconds. */
export interface Period {
  from: number;
  to: number;
}

/** The calendar of a time zone, or of the system's. */
export function calendarOf(timeZone: string | undefined): Calendar {
  const offsetAt = timeZone === undefined ? systemOffsetAt : offsetsIn(timeZone);
  // Asking for an offset is slow, so it is asked for at each midnight of UTC. Only if two differ has the clock changed.
  const offsetAtStartOf = remembered((day) => offsetAt(day * DAY_MS));
  const offsetInQuarter = remembered((quarter) => offsetAt(quarter * QUARTER_MS));
  const nameOf = remembered((day) => new Date(day * DAY_MS).toISOString().slice(0, -'T00:00:00.000Z'.length));

  const dateOf = (time: number): string => {
    const day = Math.floor(time / DAY_MS);
    const atStart = offsetAtStartOf(day);
    const offset = atStart === offsetAtStartOf(day + 1) ? atStart : offsetInQuarter(Math.floor(time / QUARTER_MS));
    return nameOf(Math.floor((time + offset) / DAY_MS));
  };

  const last = { quarter: Number.NaN, date: '' };
  return (time) => {
    const quarter = Math.floor(time / QUARTER_MS);
    if (quarter !== last.quarter) Object.assign(last, { quarter, date: dateOf(time) });
    return last.date;
  };
}

/** A `Date` knows the system's zone, and `Intl` takes 7 MB to load. */
const systemOffsetAt = (time: number): number => -new Date(time).getTimezoneOffset() * 60_000;

function offsetsIn(timeZone: string): (time: number) => number {
  const format = formatOf(timeZone);
  return (time) => {
    const [, sign = '+', hours = 0, minutes = 0] = OFFSET.exec(format.format(time)) ?? [];
    return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
}

function formatOf(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw new HistoryError(
      'invalid_argument',
      `There is no time zone called ${quote(timeZone)}. Give an IANA name, such as "Europe/Berlin" or "UTC".`,
    );
  }
}

function remembered<T>(compute: (key: number) => T): (key: number) => T {
  const known = new Map<number, T>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = compute(key);
      known.set(key, value);
    }
    return value;
  };
}

const DIGITS = Array.from({ length: 100 }, (_, number) => String(number).padStart(2, '0'));
let lastHour = { start: 0, text: '1970-01-01T00:' };

/** What `toISOString` gives, at a fraction of its cost for a time in the same hour as the last. */
export function isoOf(time: number): string {
  if (time < lastHour.start || time >= lastHour.start + HOUR_MS) {
    const start = Math.floor(time / HOUR_MS) * HOUR_MS;
    lastHour = { start, text: new Date(start).toISOString().slice(0, -'00:00.000Z'.length) };
  }
  const ms = (time - lastHour.start) | 0;
  const [minutes, seconds] = [(ms / 60_000) | 0, ((ms / 1000) | 0) % 60];
  return `${lastHour.text}${DIGITS[minutes]}:${DIGITS[seconds]}.${DIGITS[((ms / 10) | 0) % 100]}${ms % 10}Z`;
}

/** Checks the options `from` and `to`. A date stands for the whole of that day in the calendar. */
export function periodOf({ from, to }: { from?: string; to?: string }, calendar: Calendar): Period {
  const period = {
    from: from === undefined ? -Infinity : boundOf('start', from, calendar),
    to: to === undefined ? Infinity : boundOf('end', to, calendar),
  };
  if (period.from < period.to) return period;
  throw new HistoryError('invalid_argument', `The period from ${quote(from)} to ${quote(to)} ends before it starts.`);
}

function boundOf(side: 'start' | 'end', text: string, calendar: Calendar): number {
  const time = parseIsoTime(text);
  if (time === undefined) {
    throw new HistoryError(
      'invalid_argument',
      `The period's ${side} must be a date such as 2026-03-01, or a time such as 2026-03-01T09:00Z, not ${quote(text)}.`,
    );
  }
  if (!DATE.test(text)) return time;

  const isBefore = (date: string) => (side === 'start' ? date < text : date <= text);
  let bound = time - MAX_OFFSET_MS;
  while (bound < time + 2 * DAY_MS && isBefore(calendar(bound))) bound += QUARTER_MS;
  return bound;
}
