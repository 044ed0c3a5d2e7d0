import { type Description, quietScan, type Scan } from '@turntail/core/provider';
import type { SessionSource } from '@turntail/sqlite';
import { decode } from './decode.ts';
import { readPrompt } from './entries.ts';
import { firstMessages } from './rows.ts';
import type { StoredSession } from './sessions.ts';

/** What 1.x calls a session until the model has named it. */
const PLACEHOLDER = /^(New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z$/;

/** A session with its own title, or with its first prompt if it has none yet. */
export async function withTitle(
  session: StoredSession,
  { database, settings }: SessionSource<StoredSession>,
  scan: Scan,
): Promise<Description> {
  if (session.title && !PLACEHOLDER.test(session.title)) return session;
  const title = await database.read(scan, (snapshot) => {
    for (const stored of firstMessages(snapshot, session, settings.bounds)) {
      const decoded = decode(stored, quietScan(scan));
      const text = decoded && readPrompt(decoded)?.text;
      if (text) return text;
    }
    return undefined;
  });
  return { ...session, title };
}
