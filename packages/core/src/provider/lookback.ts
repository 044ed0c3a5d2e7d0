// Some records mean something only together with the ones before them. A walk meets those later, so it reads ahead.

/** How far a look back reaches. The limits are fixed, so that it gives the same records wherever the walk began. */
const MAX_RECORDS = 64;
const MAX_SIZE = 2 * 1024 * 1024;

/** A record, and a way to the records before it. */
export interface Lookback<T> {
  record: T;
  /** The record just before it. */
  previous: T | undefined;
  /** The records before it, newest first: at most 64, or about 2 MiB. Use it before taking the next record. */
  older(): AsyncGenerator<T>;
}

/** Records, newest first, each with a look back. A record that was read ahead is kept until its own turn comes. */
export async function* withLookback<T extends object>(
  records: AsyncIterable<T>,
  /** About how many bytes a record holds. */
  sizeOf: (record: T) => number,
): AsyncGenerator<Lookback<T>> {
  const source = records[Symbol.asyncIterator]();
  const ahead: T[] = [];

  async function readAhead(): Promise<T | undefined> {
    const { done, value } = await source.next();
    if (done) return undefined;
    ahead.push(value);
    return value;
  }

  async function* older(): AsyncGenerator<T> {
    let size = 0;
    for (let index = 0; index < MAX_RECORDS && size < MAX_SIZE; index++) {
      const record = ahead[index] ?? (await readAhead());
      if (!record) return;
      yield record;
      size += sizeOf(record);
    }
  }

  try {
    await readAhead();
    for (let record = ahead.shift(); record; record = ahead.shift()) {
      yield { record, previous: ahead[0] ?? (await readAhead()), older };
    }
  } finally {
    await source.return?.();
  }
}

/** What one record says about subagents that run in the background. Each is known by an id of the reader's choice. */
export interface SubagentNews {
  launched?: readonly string[];
  reported?: readonly string[];
  /** The record is the turn's prompt, or lies before the turn. */
  isTurnStart?: boolean;
}

/** Whether a turn has launched a subagent that has not reported yet. `older` is the records before a reply, newest first. */
export async function awaitsSubagent<T>(
  older: AsyncIterable<T>,
  read: (record: T) => SubagentNews | undefined,
): Promise<boolean> {
  const finished = new Set<string>();
  for await (const record of older) {
    const { launched = [], reported = [], isTurnStart } = read(record) ?? {};
    if (isTurnStart) return false;
    for (const id of reported) finished.add(id);
    if (launched.some((id) => !finished.has(id))) return true;
  }
  return false;
}
