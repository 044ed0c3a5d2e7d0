/** The releases whose schemas differ in how they are read. */
export const LAYOUTS = ['0.3', '0.13', '0.16', '0.18', '0.20', 'late'] as const;
export type Layout = (typeof LAYOUTS)[number];

const add = (table: string, ...columns: string[]) =>
  columns.map((column) => `ALTER TABLE ${table} ADD ${column};`).join('');
const SHOWN = 'active = 1 OR compacted = 1';

/** What each release adds, of the columns and indexes that bear on reading. */
const MIGRATIONS: Record<Layout, string> = {
  '0.3': `
    CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT NOT NULL, model TEXT, model_config TEXT, system_prompt TEXT,
      parent_session_id TEXT, started_at REAL NOT NULL, ended_at REAL, end_reason TEXT, message_count INTEGER DEFAULT 0,
      input_tokens INTEGER DEFAULT 0, output_tokens INTEGER DEFAULT 0, title TEXT);
    CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL, role TEXT NOT NULL,
      content TEXT, tool_call_id TEXT, tool_calls TEXT, tool_name TEXT, timestamp REAL NOT NULL, finish_reason TEXT);
    CREATE INDEX idx_sessions_parent ON sessions(parent_session_id);
    CREATE INDEX idx_messages_session ON messages(session_id, timestamp);`,
  '0.13':
    add('sessions', 'cache_read_tokens INTEGER DEFAULT 0', 'cache_write_tokens INTEGER DEFAULT 0') +
    add('messages', 'reasoning TEXT', 'reasoning_details TEXT'),
  '0.16': `${add('sessions', 'cwd TEXT', 'archived INTEGER DEFAULT 0', 'rewind_count INTEGER DEFAULT 0')}
    ${add('messages', 'active INTEGER DEFAULT 1')}
    CREATE INDEX idx_messages_session_active ON messages(session_id, active, timestamp);`,
  '0.18': add('sessions', 'session_key TEXT', 'git_branch TEXT') + add('messages', 'compacted INTEGER DEFAULT 0'),
  '0.20': `${add('sessions', 'last_activity_at REAL')}
    ${add('messages', 'api_content TEXT', 'display_kind TEXT', 'display_metadata TEXT')}
    CREATE INDEX idx_messages_session_id ON messages(session_id, id);`,
  late: `${add('sessions', 'hidden INTEGER DEFAULT 0', 'transcript_revision INTEGER DEFAULT 0')}
    ${add('messages', '_compressed_summary INTEGER DEFAULT 0', 'display_order INTEGER')}
    CREATE INDEX idx_messages_display_page ON messages(session_id, display_order, active DESC, id DESC) WHERE ${SHOWN};`,
};

/** Whether a layout is of this release or a later one. */
export const isSince = (layout: Layout, release: Layout): boolean =>
  LAYOUTS.indexOf(layout) >= LAYOUTS.indexOf(release);

/** The SQL that makes a new database of a layout. */
export const schemaOf = (layout: Layout): string =>
  LAYOUTS.flatMap((release) => (isSince(layout, release) ? MIGRATIONS[release] : [])).join('\n');
