// Each agent's database. It also holds the agent's keys and memory, so only the tables of sessions are ever named.
import { join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Description, quietScan, quote, type Scan } from '@turntail/core/provider';
import {
  type SessionQueries,
  type SessionSource,
  type Snapshot,
  type SqliteProvider,
  selectStamps,
} from '@turntail/sqlite';
import { meaningOf, partsOf } from './entries.ts';
import { activeBranch, eventColumns, eventIn, eventsBelow, planRows, type Source } from './events.ts';
import { agent, agentsUnder } from './locate.ts';
import { type ClawSession, children, find, hasRunningSubagent, idOfKey, list, sessionStamps } from './sessions.ts';
import { requestsOf } from './spend.ts';

/** How many entries may come before the first prompt. */
const PROMPT_REACH = 24;
/** How far from a subagent's start its launch is looked for, in milliseconds and in entries. */
const LAUNCH_MS = 60_000;
const LAUNCH_REACH = 32;

/** How the databases are found and read. */
export const database: SqliteProvider<ClawSession> = {
  ...agent,
  locate: (root, { folders }) =>
    agentsUnder(root, folders).map((folder) => join(folder, 'agent', 'openclaw-agent.sqlite')),
  list,
  children,
  find,
  sessionStamps,
  describe,
  open,
};

async function describe(session: ClawSession, source: Source, scan: Scan): Promise<Description> {
  const quiet = quietScan(scan);
  const title = session.title || (await firstPrompt(session, source, quiet));
  return { ...session, title, parentCall: await launchOf(session, source, quiet) };
}

async function firstPrompt({ transcript }: ClawSession, source: Source, scan: Scan): Promise<string | undefined> {
  for (let seq = 1; seq <= PROMPT_REACH; seq++) {
    const row = await source.database.read(scan, (snapshot) =>
      snapshot.row(
        `SELECT ${eventColumns(snapshot)} FROM transcript_events WHERE session_id = ? AND seq = ?`,
        transcript,
        seq,
      ),
    );
    if (!row) break;
    const event = await eventIn(source, row, scan);
    const [part] = event?.record.message?.role === 'user' ? meaningOf(event, scan) : [];
    if (part?.role === 'user' && /^[^/]/.test(part.text)) return part.text;
  }
  return undefined;
}

/** The call whose result names a subagent's key. It is stored as the subagent starts. */
async function launchOf(
  { key, parent, createdAt }: ClawSession,
  source: Source,
  scan: Scan,
): Promise<string | undefined> {
  if (!parent || typeof createdAt !== 'number') return undefined;
  const rows = await source.database.read(scan, (snapshot) => {
    const sql = `SELECT ${eventColumns(snapshot)} FROM transcript_events
      WHERE session_id = ? AND created_at BETWEEN ? AND ? ORDER BY abs(created_at - ?) LIMIT ${LAUNCH_REACH}`;
    const transcript = find(snapshot, parent)?.transcript ?? '';
    return [...snapshot.rows(sql, transcript, createdAt - LAUNCH_MS, createdAt + LAUNCH_MS, createdAt)];
  });
  for (const row of rows) {
    const event = await eventIn(source, row, scan);
    const [part] = event?.record.message?.details?.childSessionKey === key ? meaningOf(event, scan) : [];
    if (part?.role === 'result') return part.call;
  }
  return undefined;
}

function open(source: SessionSource<ClawSession>): SessionQueries<ClawSession> {
  const { database } = source;

  return {
    state(snapshot, session) {
      const { transcript, title, archived } = session;
      const token = [lastSeq(snapshot, transcript), hasRunningSubagent(snapshot, session), title, archived].join();
      return { token, epoch: `${transcript} ${generationOf(snapshot, transcript)}` };
    },
    // Rows change only along with the generation. The newest entries also depend on whether a subagent runs.
    *stamps(snapshot, floor, ceiling) {
      const session = source.session(snapshot);
      const sql =
        'SELECT seq AS at, created_at FROM transcript_events WHERE session_id = ? AND seq BETWEEN ? AND ? ORDER BY seq DESC';
      const isRunning = hasRunningSubagent(snapshot, session);
      for (const { at, stamp } of selectStamps(snapshot, sql, session.transcript, floor, ceiling) ?? []) {
        yield { at, stamp: `${stamp} ${isRunning}` };
      }
    },
    async *parts(scan, from) {
      const { transcript, problem, isRunning } = await database.read(scan, (snapshot) => {
        const session = source.session(snapshot);
        scan.observe?.({ version: snapshot.row('SELECT user_version FROM pragma_user_version')?.user_version });
        return { ...session, isRunning: from.at === Infinity && hasRunningSubagent(snapshot, session) };
      });
      if (problem) {
        const cause = 'has been moved to cold storage, which is not read. Open it in OpenClaw to bring it back.';
        throw new HistoryError(problem, `The OpenClaw session ${quote(source.id)} ${cause}`);
      }
      const idOf = (key: string) => database.read(scan, (snapshot) => idOfKey(snapshot, key));
      yield* partsOf(activeBranch(source, transcript, from, scan), { idOf, isRunning }, scan);
    },
    planRows: planRows(source),
    async *spend(scan) {
      const { transcript } = await database.read(scan, source.session);
      for await (const { record } of eventsBelow(source, transcript, Infinity, scan)) yield* requestsOf(record);
    },
  };
}

const lastSeq = (snapshot: Snapshot, transcript: string) =>
  snapshot.row('SELECT max(seq) AS seq FROM transcript_events WHERE session_id = ?', transcript)?.seq;

/** Differs once OpenClaw has rewritten a transcript's rows in place. */
const generationOf = (snapshot: Snapshot, transcript: string) =>
  snapshot.columns('transcript_rewrite_watermarks').size > 0
    ? snapshot.row('SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = ?', transcript)?.generation
    : undefined;
