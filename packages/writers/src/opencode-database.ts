import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';

/** 1.x, 1.x from before the composite indexes, or 2.x. */
export type Version = 'v1' | 'v1-unindexed' | 'v2';

const TIMES = 'time_created INTEGER NOT NULL, time_updated INTEGER NOT NULL';
const SESSION = `id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT NOT NULL, title TEXT, revert TEXT, ${TIMES}, time_archived INTEGER`;
const V1 = [
  `TABLE session (${SESSION})`,
  `TABLE message (id TEXT PRIMARY KEY, session_id TEXT NOT NULL, ${TIMES}, data TEXT NOT NULL)`,
  `TABLE part (id TEXT PRIMARY KEY, message_id TEXT NOT NULL, session_id TEXT NOT NULL, ${TIMES}, data TEXT NOT NULL)`,
  `TABLE todo (session_id TEXT NOT NULL, content TEXT NOT NULL, position INTEGER NOT NULL, ${TIMES}, PRIMARY KEY (session_id, position))`,
  'INDEX part_session_idx ON part (session_id)',
  'INDEX session_parent_idx ON session (parent_id)',
];
const EVENTS = 'TABLE event_sequence (aggregate_id TEXT PRIMARY KEY, seq INTEGER NOT NULL)';

/** OpenCode's tables, less the columns that no reader needs. */
const SCHEMAS: Record<Version, string[]> = {
  v1: [
    ...V1,
    EVENTS,
    'INDEX message_session_time_created_id_idx ON message (session_id, time_created, id)',
    'INDEX part_message_id_id_idx ON part (message_id, id)',
  ],
  'v1-unindexed': [
    ...V1,
    EVENTS,
    'INDEX message_session_idx ON message (session_id)',
    'INDEX part_message_idx ON part (message_id)',
  ],
  v2: [
    `TABLE session_v2 (${SESSION}, agent TEXT, fork_session_id TEXT)`,
    'INDEX session_v2_parent_idx ON session_v2 (parent_id)',
    `TABLE session_message (id TEXT PRIMARY KEY, session_id TEXT NOT NULL, type TEXT NOT NULL, seq INTEGER NOT NULL, ${TIMES}, data TEXT NOT NULL)`,
    `TABLE session_part (message_id TEXT NOT NULL, session_id TEXT NOT NULL, ordinal INTEGER NOT NULL, type TEXT NOT NULL, ${TIMES}, data TEXT NOT NULL, PRIMARY KEY (message_id, ordinal))`,
    'UNIQUE INDEX session_message_session_seq_idx ON session_message (session_id, seq)',
    'INDEX session_message_session_time_created_id_idx ON session_message (session_id, time_created, id)',
    EVENTS,
  ],
};

/** The agents that write these tables. */
export type Agent = 'opencode' | 'kilo';

/** Where an agent keeps its database. */
export const databaseIn = (home: string, agent: Agent = 'opencode'): string =>
  join(home, '.local/share', agent, `${agent}.db`);

/** Opens a home's database for writing, and gives it a version's tables. */
export function createDatabase(home: string, version: Version, agent?: Agent): Sqlite.Database {
  const path = databaseIn(home, agent);
  mkdirSync(dirname(path), { recursive: true });
  const database = new Sqlite(path);
  const schema = SCHEMAS[version].map((item) => `CREATE ${item.replace(/TABLE|INDEX/, '$& IF NOT EXISTS')}`);
  return database.exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; BEGIN; ${schema.join(';')}; COMMIT`);
}
