import type { Diagnostic, Entry, Session } from '@turntail/core';
import type { Content } from './content.ts';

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
  /** On a session's first row: what had to be skipped in that session, if anything. */
  diagnostics?: Diagnostic[];
}

/** A session as one row for each entry. */
export async function* toNdjson(info: Session, content: Content): AsyncGenerator<string> {
  let index = 0;
  for await (const entry of content) {
    const diagnostics = index === 0 ? content.diagnostics : undefined;
    yield toRow(info, index++, entry, diagnostics);
  }
}

/** An entry as a line of NDJSON. */
export function toRow(info: Session, index: number, entry: Entry, diagnostics?: Diagnostic[]): string {
  const { provider, id: session, parent, cwd, title } = info;
  return `${JSON.stringify({ provider, session, parent, cwd, title, index, entry, diagnostics } satisfies Row)}\n`;
}

/** A session as one document, `{ session, entries, diagnostics? }`, with a line for each entry. */
export async function* toJson(session: Session, content: Content): AsyncGenerator<string> {
  // Each line is held back until the next entry arrives, since only then is it known to need a comma.
  let line = `{"session":${JSON.stringify(session)},"entries":[`;
  let comma = '';
  for await (const entry of content) {
    yield `${line}${comma}\n`;
    line = JSON.stringify(entry);
    comma = ',';
  }
  const skipped = content.diagnostics ? `,"diagnostics":${JSON.stringify(content.diagnostics)}` : '';
  yield `${line}\n]${skipped}}\n`;
}
