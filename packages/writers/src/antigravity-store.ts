import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import Sqlite from 'better-sqlite3';

/** A protobuf message by field number. A list is a repeated field. */
export interface Fields {
  [field: number]: Value | Value[] | undefined;
}
type Value = number | string | Uint8Array | Fields;

const SCHEMA = `
  CREATE TABLE steps (idx integer, step_type integer NOT NULL DEFAULT 0, status integer NOT NULL DEFAULT 0,
    metadata blob, step_payload blob, step_format integer NOT NULL DEFAULT 0, PRIMARY KEY (idx));
  CREATE INDEX idx_steps_status ON steps(status);
  CREATE INDEX idx_steps_step_type ON steps(step_type);
  CREATE TABLE trajectory_metadata_blob (id text DEFAULT 'main', data blob, PRIMARY KEY (id));`;

/** A message in the wire format. */
export function encode(fields: Fields): Uint8Array {
  const writer = new BinaryWriter();
  for (const [field, values] of Object.entries(fields)) {
    for (const value of [values ?? []].flat() as Value[]) {
      writer.tag(Number(field), typeof value === 'number' ? WireType.Varint : WireType.LengthDelimited);
      if (typeof value === 'number') writer.int64(value);
      else if (typeof value === 'string') writer.string(value);
      else writer.bytes(value instanceof Uint8Array ? value : encode(value));
    }
  }
  return writer.finish();
}

/** Where the command line keeps its conversations. */
export const rootIn = (home: string): string => join(home, '.gemini', 'antigravity-cli');

/** A conversation's database, open for writing. */
export interface Conversation {
  db: Sqlite.Database;
  /** Adds a step, or updates it in place. */
  put(index: number, step: Fields): void;
}

/** Makes a conversation with this `trajectory_metadata_blob`. */
export function createConversation(home: string, id: string, header: Fields): Conversation {
  const path = join(rootIn(home), 'conversations', `${id}.db`);
  mkdirSync(dirname(path), { recursive: true });
  const db = new Sqlite(path);
  db.pragma('synchronous = OFF');
  db.pragma('journal_mode = WAL');
  db.transaction(() => {
    db.exec(SCHEMA);
    db.prepare('INSERT INTO trajectory_metadata_blob (data) VALUES (?)').run(encode(header));
  })();
  const put = db.prepare('REPLACE INTO steps (idx, step_type, status, metadata, step_payload) VALUES (?, ?, ?, ?, ?)');
  return {
    db,
    put: (index, step) => void put.run(index, step[1], step[4] ?? 0, encode((step[5] ?? {}) as Fields), encode(step)),
  };
}
