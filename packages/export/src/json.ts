import type { Entry, Session } from '@turntail/core';

/** One line of NDJSON. `provider`, `session` and `entry.id` together are its key. */
export interface Row {
  provider: string;
  /** The session's id. */
  session: string;
  /** On a subagent's rows: the id of the session that launched it. */
  parent?: string;
  cwd?: string;
  title?: string;
  /** The entry's place among the exported entries of its session, from 0. */
  index: number;
  entry: Entry;
}

/** A session as one row for each entry. */
export async function* toNdjson(about: Session, entries: AsyncIterable<Entry>): AsyncGenerator<string> {
  const { provider, id: session, parent, cwd, title } = about;
  let index = 0;
  for await (const entry of entries) {
    yield `${JSON.stringify({ provider, session, parent, cwd, title, index: index++, entry } satisfies Row)}\n`;
  }
}

/** A session as one document, `{ session, entries }`, with a line for each entry. */
export async function* toJson(session: Session, entries: AsyncIterable<Entry>): AsyncGenerator<string> {
  // A line waits for the next, which shows whether it ends with a comma.
  let line = `{"session":${JSON.stringify(session)},"entries":[`;
  let comma = '';
  for await (const entry of entries) {
    yield `${line}${comma}\n`;
    [line, comma] = [JSON.stringify(entry), ','];
  }
  yield `${line}\n]}\n`;
}
