import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type CreateWriter, HIDDEN, testReader } from '@turntail/testing';
import Sqlite from 'better-sqlite3';
import { finch } from '../src/finch.ts';

const SCHEMA = `PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
  CREATE TABLE IF NOT EXISTS chats (id TEXT PRIMARY KEY, cwd TEXT, title TEXT, updated INTEGER, instructions TEXT);
  CREATE TABLE IF NOT EXISTS messages (seq INTEGER PRIMARY KEY AUTOINCREMENT, chat TEXT, revision INTEGER, body TEXT);
  CREATE INDEX IF NOT EXISTS messages_by_chat ON messages (chat, seq)`;
const SAVE_CHAT = "REPLACE INTO chats VALUES (?, ?, 'A chat', ?, ?)";
const ADD_MESSAGE = 'INSERT INTO messages (chat, revision, body) VALUES (?, 0, ?)';

/** Writes a chat as Finch would, with `HIDDEN` wherever it keeps what the person never saw. */
const writer: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const id = uuid();
  mkdirSync(join(home, '.finch'), { recursive: true });
  const database = new Sqlite(join(home, '.finch', 'chats.db')).exec(SCHEMA);
  const write = (message: object, time = now()) =>
    disk.run(
      database.transaction(() => {
        database.prepare(SAVE_CHAT).run(id, cwd, time.getTime(), HIDDEN);
        database.prepare(ADD_MESSAGE).run(id, JSON.stringify({ ...message, time }));
      }),
    );

  return {
    id,
    prompt: (text) => write({ type: 'prompt', text }),
    reply: (text) => write({ type: 'reply', text, thoughts: HIDDEN, calls: [] }),
    call(scripted) {
      const calls = scripted.map(({ id, command }) => ({ id, tool: 'shell', args: { command } }));
      write({ type: 'reply', text: '', calls });
    },
    result: (call, output, failed) => write({ type: 'result', call, output, ok: !failed }),
    close: () => database.close(),
  };
};

testReader({ reader: finch, writer });
