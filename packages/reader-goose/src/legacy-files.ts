// Before 1.10, a session is a file: a line of facts, and then a line for each message.
import { basename, join } from 'node:path';
import type { Journal, JsonlFormat } from '@turntail/core/jsonl';
import type { Scan } from '@turntail/core/provider';
import { text, tokens } from '@turntail/fields';
import * as z from 'zod/mini';
import { partsOf, type Stored } from './entries.ts';
import { promptText } from './injected.ts';
import { agent, sessionsUnder } from './locate.ts';
import { decodeMessage, type Message, millisecondsOf, usageOf } from './records.ts';
import { nameOf } from './sessions.ts';

const Header = z.object({
  message_count: z.number(),
  working_dir: text,
  description: text,
  accumulated_input_tokens: tokens,
  accumulated_output_tokens: tokens,
});
type Header = z.infer<typeof Header>;
type Line = Header | Message;

interface Facts {
  header: Header;
  first: Pick<Message, 'created'>;
  prompt: string;
}

/** How the older files are found and read. */
export const legacyFiles: JsonlFormat<Line, Facts> = {
  ...agent,
  locate(root, { id }, folders) {
    const folder = sessionsUnder(root);
    const names = id === undefined ? folders(folder).map(({ name }) => name) : [`${id}.jsonl`];
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
  },
  identify: (path) => ({ id: basename(path, '.jsonl') }),
  decode: (value, scan) => ('role' in value ? decodeMessage(value, scan) : Header.safeParse(value).data),
  label: (value) => ({ type: Object(value).role ?? 'header' }),
  timeOf: (line) => ('role' in line ? millisecondsOf(line.created) : undefined),
  summary: {
    add(facts, { record }) {
      if ('role' in record) {
        facts.first ??= { created: record.created };
        facts.prompt ??= promptText(record) || undefined;
      } else facts.header = record;
    },
    enough: (facts) => facts.prompt !== undefined,
  },
  describe: ({ header, first, prompt }) =>
    (header ?? first) && {
      cwd: header?.working_dir,
      title: nameOf(header?.description) ?? prompt,
      createdAt: millisecondsOf(first?.created),
      unlisted: !first,
    },
  parts: (journal, scan, from) => partsOf(messagesBelow(journal, scan, from?.at)),
  async *spend(file) {
    const { header } = await file.facts();
    const usage = usageOf({
      inputTokens: header?.accumulated_input_tokens,
      outputTokens: header?.accumulated_output_tokens,
    });
    if (usage) yield { key: `${file.session} total`, usage, isTotal: true };
  },
};

async function* messagesBelow(journal: Journal<Line>, scan: Scan, below?: number): AsyncGenerator<Stored> {
  for await (const { record, start, end } of journal.backward(scan, { end: below })) {
    if ('role' in record) yield { message: record, at: start, bytes: end - start };
  }
}
