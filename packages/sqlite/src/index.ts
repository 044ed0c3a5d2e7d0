export { readBatches, withOlder } from './batches.ts';
export { type Database, type Databases, openDatabases } from './databases.ts';
export { findInAny, report } from './several.ts';
export type { Parameter, Row, Snapshot, Value } from './snapshot.ts';
export { type Stamp, selectStamps } from './stamps.ts';
export { type SessionState, type Watch, type Watched, watchSession } from './watch.ts';
