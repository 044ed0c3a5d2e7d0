import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';

/** The tables and indexes that the reader uses, with the columns that it needs. */
const SHARED = `CREATE TABLE IF NOT EXISTS projection_projects (project_id TEXT PRIMARY KEY, workspace_root TEXT);`;

export const V1 = `${SHARED}
  CREATE TABLE IF NOT EXISTS projection_threads (thread_id TEXT PRIMARY KEY, project_id TEXT, title TEXT,
    branch TEXT, worktree_path TEXT, latest_turn_id TEXT, created_at TEXT, updated_at TEXT, deleted_at TEXT, archived_at TEXT);
  CREATE TABLE IF NOT EXISTS projection_thread_messages (message_id TEXT PRIMARY KEY, thread_id TEXT, turn_id TEXT,
    role TEXT, text TEXT, created_at TEXT, updated_at TEXT, attachments_json TEXT);
  CREATE TABLE IF NOT EXISTS projection_thread_activities (activity_id TEXT PRIMARY KEY, thread_id TEXT, turn_id TEXT,
    kind TEXT, payload_json TEXT, created_at TEXT);
  CREATE TABLE IF NOT EXISTS projection_thread_proposed_plans (plan_id TEXT PRIMARY KEY, thread_id TEXT, turn_id TEXT,
    plan_markdown TEXT, implemented_at TEXT, created_at TEXT, updated_at TEXT);
  CREATE TABLE IF NOT EXISTS projection_turns (thread_id TEXT, turn_id TEXT, state TEXT,
    pending_message_id TEXT, requested_at TEXT, completed_at TEXT, UNIQUE (thread_id, turn_id));
  CREATE INDEX IF NOT EXISTS turns_requested ON projection_turns (thread_id, requested_at);
  CREATE TABLE IF NOT EXISTS orchestration_events (sequence INTEGER PRIMARY KEY, aggregate_kind TEXT, stream_id TEXT,
    payload_json TEXT);
  CREATE INDEX IF NOT EXISTS messages_created ON projection_thread_messages (thread_id, created_at);
  CREATE INDEX IF NOT EXISTS activities_created ON projection_thread_activities (thread_id, created_at);
  CREATE INDEX IF NOT EXISTS plans_created ON projection_thread_proposed_plans (thread_id, created_at);
  CREATE INDEX IF NOT EXISTS events_sequence ON orchestration_events (aggregate_kind, stream_id, sequence);`;

export const V2 = `${SHARED}
  CREATE TABLE IF NOT EXISTS orchestration_v2_projection_threads (thread_id TEXT PRIMARY KEY, project_id TEXT,
    title TEXT, created_at TEXT, updated_at TEXT, archived_at TEXT, deleted_at TEXT, payload_json TEXT);
  CREATE TABLE IF NOT EXISTS orchestration_v2_projection_runs (run_id TEXT PRIMARY KEY, thread_id TEXT,
    ordinal INTEGER, status TEXT, completed_at TEXT);
  CREATE TABLE IF NOT EXISTS orchestration_v2_projection_turn_items (turn_item_id TEXT PRIMARY KEY, thread_id TEXT,
    run_id TEXT, parent_item_id TEXT, ordinal INTEGER, type TEXT, status TEXT, updated_at TEXT, payload_json TEXT);
  CREATE INDEX IF NOT EXISTS items_ordinal ON orchestration_v2_projection_turn_items (thread_id, ordinal, turn_item_id);
  CREATE UNIQUE INDEX IF NOT EXISTS runs_ordinal ON orchestration_v2_projection_runs (thread_id, ordinal);
  CREATE INDEX IF NOT EXISTS items_run ON orchestration_v2_projection_turn_items (run_id, ordinal);`;

/** A database that is made when it is first written to. */
export function writable(path: string, schema: string) {
  let database: Sqlite.Database | undefined;
  const statements = new Map<string, Sqlite.Statement>();

  function open(): Sqlite.Database {
    mkdirSync(dirname(path), { recursive: true });
    return new Sqlite(path).exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; BEGIN; ${schema} COMMIT`);
  }

  function run(sql: string, ...values: unknown[]): void {
    database ??= open();
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    statement.run(...values);
  }

  return {
    run,
    /** Adds or replaces a row. An object becomes JSON, and a lone surrogate what a database would make of it. */
    put(table: string, row: Record<string, unknown>): void {
      const values = Object.values(row).map((value) => {
        if (typeof value === 'string') return value.toWellFormed();
        return value && typeof value === 'object' ? JSON.stringify(value) : (value ?? null);
      });
      run(`REPLACE INTO ${table} (${Object.keys(row)}) VALUES (${values.map(() => '?')})`, ...values);
    },
    close: () => void database?.close(),
  };
}
