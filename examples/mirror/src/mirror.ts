import type { Database } from 'better-sqlite3';
import { type Changes, changesSince, type History, HistoryError, type Session } from 'turntail';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS sessions (provider TEXT, id TEXT, title TEXT, checkpoint TEXT, PRIMARY KEY (provider, id));
  CREATE TABLE IF NOT EXISTS entries (seq INTEGER PRIMARY KEY, provider TEXT, session TEXT, id TEXT, entry TEXT);
  CREATE INDEX IF NOT EXISTS entries_by_session ON entries (provider, session, seq);
`;

/** Brings a database up to date with every session. It gives the number of entries written, and what could not be read. */
export async function mirror(history: History, database: Database): Promise<{ written: number; problems: string[] }> {
  database.exec(SCHEMA);
  const checkpointOf = database.prepare<[string, string], Pick<Changes, 'checkpoint'>>(
    'SELECT checkpoint FROM sessions WHERE provider = ? AND id = ?',
  );
  const dropAfter = database.prepare(`
    DELETE FROM entries WHERE provider = @provider AND session = @id AND seq > coalesce(
      (SELECT seq FROM entries WHERE provider = @provider AND session = @id AND id = @keepThrough ORDER BY seq DESC), 0)`);
  const add = database.prepare('INSERT INTO entries (provider, session, id, entry) VALUES (?, ?, ?, ?)');
  const save = database.prepare('REPLACE INTO sessions VALUES (?, ?, ?, ?)');

  // The entries and their checkpoint are committed together, so a crash loses nothing and repeats nothing.
  const apply = database.transaction(({ provider, id, title }: Session, step: Changes) => {
    dropAfter.run({ provider, id, keepThrough: step.keepThrough });
    for (const entry of step.entries) add.run(provider, id, entry.id, JSON.stringify(entry));
    save.run(provider, id, title ?? null, step.checkpoint);
  });

  const result = { written: 0, problems: [] as string[] };
  async function update(session: Session): Promise<void> {
    const { provider, id } = session;
    for (let hasMore = true; hasMore; ) {
      const step = await changesSince(history.reader(provider), id, checkpointOf.get(provider, id));
      apply(session, step);
      result.written += step.entries.length;
      hasMore = step.hasMore;
    }
  }

  let cursor: string | null = null;
  do {
    const page = await history.sessions({ subagents: true, cursor });
    result.problems.push(...page.problems.map(({ message }) => message));
    for (const session of page.sessions) {
      await update(session).catch((error: unknown) => {
        if (!(error instanceof HistoryError)) throw error;
        result.problems.push(error.message);
      });
    }
    cursor = page.cursor;
  } while (cursor);
  return result;
}
