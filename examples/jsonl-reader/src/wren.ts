import { basename, join } from 'node:path';
import type { ToolCall } from '@turntail/core';
import { defineJsonlReader, type Located } from '@turntail/core/jsonl';
import { type Part, type ToolTable, toolCall } from '@turntail/core/provider';
import * as z from 'zod/mini';

// The fields that we read. What is not named here has no way out of the store.
const Call = z.object({ id: z.string(), tool: z.string(), args: z.unknown() });
const WrenRecord = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start'), cwd: z.string(), time: z.string() }),
  z.object({ type: z.literal('prompt'), text: z.string(), time: z.string() }),
  z.object({ type: z.literal('reply'), text: z.string(), time: z.string(), calls: z.array(Call) }),
  z.object({ type: z.literal('result'), call: z.string(), output: z.string(), ok: z.boolean() }),
]);
type WrenRecord = z.infer<typeof WrenRecord>;

const TOOLS: ToolTable = { shell: ['execute', 'command'], open: ['read', 'file'] };

/** What one record means. Wren's records have no ids, so each is named by its offset. */
function partsOf({ record, start, end }: Located<WrenRecord>): Part[] {
  const id = `@${start}`;
  switch (record.type) {
    case 'prompt':
      return [{ role: 'user', id, timestamp: record.time, text: record.text }];
    case 'reply': {
      const calls = record.calls.map((call) => ({ call: toolCall(TOOLS, call.id, call.tool, call.args) }));
      return [{ role: 'response', id, timestamp: record.time, blocks: [{ text: record.text }, ...calls] }];
    }
    case 'result': {
      const { ok, output } = record;
      const finish = (call: ToolCall): ToolCall => ({ ...call, status: ok ? 'ok' : 'error', output });
      return [{ role: 'result', call: record.call, bytes: end - start, finish }];
    }
    default:
      return [];
  }
}

/** A reader of Wren's sessions, under `$WREN_HOME` or `~/.wren`. */
export const wren = defineJsonlReader<WrenRecord, { cwd: string; createdAt: string; title: string }>({
  id: 'wren',
  name: 'Wren',
  variable: 'WREN_HOME',
  roots: ({ home, env }) => [env.WREN_HOME || join(home, '.wren')],
  *locate(root, _query, folders) {
    for (const { name } of folders(root)) if (name.endsWith('.jsonl')) yield join(root, name);
  },
  identify: (path) => ({ id: basename(path, '.jsonl') }),
  decode: (value) => WrenRecord.safeParse(value).data,
  summary: {
    add(facts, { record }) {
      if (record.type === 'start') [facts.cwd, facts.createdAt] = [record.cwd, record.time];
      if (record.type === 'prompt') facts.title ??= record.text;
    },
    enough: (facts) => facts.title !== undefined,
  },
  describe: (facts) => (facts.cwd === undefined ? undefined : facts),
  async *parts(journal, scan, from) {
    for await (const located of journal.backward(scan, { end: from?.at })) {
      yield* partsOf(located);
      yield { at: located.start };
    }
  },
});
