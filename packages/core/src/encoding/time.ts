/** Times that are valid in any year, and already as we give them. */
const ISO_TIME =
  /^\d{4}-(?!02-29|02-3|0[469]-31|11-31)(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

/** A time as ISO 8601 in UTC, or undefined if it is not one. */
export function isoTime(time: number | string | undefined): string | undefined {
  if (time === undefined || (typeof time === 'string' && ISO_TIME.test(time))) return time;
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

const DATE_OR_MOMENT = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

/** A caller's ISO 8601 date, or time with an offset, in epoch milliseconds. A date alone is its start in UTC. */
export function parseIsoTime(text: unknown): number | undefined {
  if (typeof text !== 'string' || !DATE_OR_MOMENT.test(text)) return undefined;
  const [time, date] = [Date.parse(text), text.slice(0, 10)];
  // `Date.parse` takes 30 February for a day in March.
  return !Number.isNaN(time) && isoTime(Date.parse(date))?.startsWith(date) ? time : undefined;
}
