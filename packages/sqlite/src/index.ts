export { readBatches, readBelow, withOlder } from './batches.ts';
export { type Database, type Databases, openDatabases } from './databases.ts';
export { defineSqliteReader, lastWrittenAt, sqliteStore } from './define-sqlite-reader.ts';
export { sessionDeleted } from './errors.ts';
export { findInAny, report } from './legacy.ts';
export type { SessionQueries, SessionSource, SqliteProvider, SqliteSession } from './provider.ts';
export type { Parameter, Row, Snapshot, Value } from './snapshot.ts';
export { type Stamp, selectStamps } from './stamps.ts';
export { type SessionState, type Watch, type Watched, watchSession } from './watch.ts';
