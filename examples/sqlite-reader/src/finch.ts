import { join } from 'node:path';
import type { ToolCall } from '@turntail/core';
import { type Part, parseJson, type ToolTable, toolCall } from '@turntail/core/provider';
import { defineSqliteReader, readBelow, selectStamps } from '@turntail/sqlite';
import * as z from 'zod/mini';

// The fields that we read. What is not named here has no way out of the store.
const Chat = z.object({ id: z.string(), cwd: z.string(), title: z.string(), updatedAt: z.number() });
const Call = z.object({ id: z.string(), tool: z.string(), args: z.unknown() });
const Message = z.discriminatedUnion('type', [
  z.object({ type: z.literal('prompt'), text: z.string(), time: z.string() }),
  z.object({ type: z.literal('reply'), text: z.string(), time: z.string(), calls: z.array(Call) }),
  z.object({ type: z.literal('result'), call: z.string(), output: z.string(), ok: z.boolean() }),
]);

const TOOLS: ToolTable = { shell: ['execute', 'command'], open: ['read', 'file'] };

const CHATS = 'SELECT id, cwd, title, updated AS updatedAt FROM chats';
// Finch raises a message's revision whenever it edits the message.
const STAMPS = 'SELECT seq AS at, revision FROM messages WHERE chat = ? AND seq BETWEEN ? AND ? ORDER BY seq DESC';
const MESSAGES_BELOW = 'FROM messages WHERE chat = ? AND seq < ? ORDER BY seq DESC';

/** What one message means. */
function partOf(id: string, message: z.infer<typeof Message>): Part {
  switch (message.type) {
    case 'prompt':
      return { role: 'user', id, timestamp: message.time, text: message.text };
    case 'reply': {
      const calls = message.calls.map((call) => ({ call: toolCall(TOOLS, call.id, call.tool, call.args) }));
      return { role: 'response', id, timestamp: message.time, blocks: [{ text: message.text }, ...calls] };
    }
    case 'result': {
      const { ok, output } = message;
      const finish = (call: ToolCall): ToolCall => ({ ...call, status: ok ? 'ok' : 'error', output });
      return { role: 'result', call: message.call, bytes: output.length, finish };
    }
  }
}

/** A reader of Finch's chats, in `chats.db` under `$FINCH_HOME` or `~/.finch`. */
export const finch = defineSqliteReader<z.infer<typeof Chat>>({
  id: 'finch',
  name: 'Finch',
  variable: 'FINCH_HOME',
  roots: ({ home, env }) => [env.FINCH_HOME || join(home, '.finch')],
  locate: (root) => [join(root, 'chats.db')],
  *list(snapshot, last) {
    for (const row of snapshot.rows(`${CHATS} WHERE id > ? ORDER BY id`, last?.id ?? '')) {
      const chat = Chat.safeParse(row).data;
      if (chat) yield chat;
    }
  },
  find: (snapshot, id) => Chat.safeParse(snapshot.row(`${CHATS} WHERE id = ?`, id)).data,
  open: ({ id, database }) => ({
    stamps: (snapshot, floor, ceiling) => selectStamps(snapshot, STAMPS, id, floor, ceiling),
    async *parts(scan, from) {
      const rows = readBelow(database, scan, from.at, (snapshot, limit) =>
        snapshot.rows(`SELECT seq AS at, ${snapshot.bounded('body')} ${MESSAGES_BELOW}`, id, limit),
      );
      for await (const { at, body } of rows) {
        const message = Message.safeParse(parseJson(body)).data;
        if (message) yield partOf(String(at), message);
        else scan.note('malformed_record');
        yield { at };
      }
    },
  }),
});
