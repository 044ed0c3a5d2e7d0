import { basename, join } from 'node:path';
import { defineJsonReader } from '@turntail/core/json';
import { type Block, type Part, type ToolTable, toolCall } from '@turntail/core/provider';
import { flag, parseNoting, text } from '@turntail/fields';
import * as z from 'zod/mini';

const Header = z.object({ cwd: z.string(), createdAt: text, title: text });
const Call = z.object({ id: z.string(), tool: z.string(), args: z.unknown(), output: text, ok: flag });
const Message = z.discriminatedUnion('type', [
  z.object({ type: z.literal('prompt'), id: z.string(), time: text, text: z.string() }),
  z.object({ type: z.literal('reply'), id: z.string(), time: text, text: z.string(), calls: z.array(Call) }),
]);
type Message = z.infer<typeof Message>;

const TOOLS: ToolTable = { shell: ['execute', 'command'], open: ['read', 'file'] };

/** Lark writes a result into its call, once there is one. */
function blockOf({ id, tool, args, output, ok }: z.infer<typeof Call>): Block {
  const call = toolCall(TOOLS, id, tool, args);
  return { call: ok === undefined ? call : { ...call, status: ok ? 'ok' : 'error', output } };
}

function partOf(message: Message): Part {
  const { id, time: timestamp, text } = message;
  if (message.type === 'prompt') return { role: 'user', id, timestamp, text };
  return { role: 'response', id, timestamp, blocks: [{ text }, ...message.calls.map(blockOf)] };
}

/** A reader of Lark's sessions, under `~/.lark`. */
export const lark = defineJsonReader<Message, z.infer<typeof Header>>({
  id: 'lark',
  name: 'Lark',
  roots: ({ home }) => [join(home, '.lark')],
  *locate(root, _query, folders) {
    for (const { name } of folders(root)) if (name.endsWith('.json')) yield join(root, name);
  },
  identify: (path) => ({ id: basename(path, '.json') }),
  records: 'messages',
  decode: (value, scan) => parseNoting(Message, value, scan),
  header: (fields) => Header.safeParse(fields).data,
  summary: {
    add(facts, { record }) {
      if (record.type === 'prompt') facts.title = record.text;
    },
    enough: (facts) => facts.title !== undefined,
  },
  describe: (facts) => (facts.cwd === undefined ? undefined : facts),
  async *parts(journal, scan, from) {
    for await (const { record, start } of journal.backward(scan, { end: from?.at })) {
      yield partOf(record);
      yield { at: start };
    }
  },
});
