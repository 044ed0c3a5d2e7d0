/** Times that are valid in any month and year, and already as we give them. */
const ISO_TIME = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

/** A time as ISO 8601 in UTC, or undefined if it is not one. */
export function isoTime(time: number | string | undefined): string | undefined {
  if (time === undefined || (typeof time === 'string' && ISO_TIME.test(time))) return time;
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}
