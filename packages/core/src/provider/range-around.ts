// Logs are written in order of time, so the records of one moment can be found without reading those that follow.

/** A log, as far as a search by time needs it. */
export interface TimedLog<T> {
  size: number;
  /** The records before an offset, newest first. The offset may lie inside a record. */
  before(end: number): AsyncIterable<T>;
  /** Epoch milliseconds. Anything else means that the record has no time. */
  timeOf(record: T): unknown;
}

/** The range of a log from at least `reach` bytes before the records of a time to at least as many after them. */
export async function rangeAround<T>(
  log: TimedLog<T>,
  time: number,
  reach: number,
): Promise<{ start: number; end: number }> {
  let low = 0;
  let high = log.size;
  while (high - low > reach) {
    const middle = Math.floor((low + high) / 2);
    if ((await timeBefore(log, middle)) < time) low = middle;
    else high = middle;
  }
  return { start: Math.max(0, low - reach), end: Math.min(log.size, high + reach) };
}

async function timeBefore<T>(log: TimedLog<T>, end: number): Promise<number> {
  for await (const record of log.before(end)) {
    const time = log.timeOf(record);
    if (Number.isFinite(time)) return Number(time);
  }
  return -Infinity;
}
