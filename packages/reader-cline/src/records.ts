// The fields that we read, of a session's messages and of a task's rows.
import type { Usage } from '@turntail/core';
import type { Scan, Sighting } from '@turntail/core/provider';
import { blocksOf, flag, loose, number, parseNoting, reported, text, tokens, valued } from '@turntail/fields';
import * as z from 'zod/mini';

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('thinking'), thinking: text }),
  z.object({ type: z.literal('image'), data: text, mediaType: text }),
  z.object({ type: z.literal('file') }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.optional(z.unknown()) }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: z.optional(z.unknown()),
    is_error: flag,
  }),
]);
/** A piece of a message. */
export type Block = z.infer<typeof Block>;

/** A message of a session, without its content. */
export const MessageHead = z.object({
  id: text,
  role: z.string(),
  ts: number,
  modelInfo: loose(z.object({ id: text })),
  metrics: valued(
    z.object({
      inputTokens: tokens,
      outputTokens: tokens,
      cacheReadTokens: tokens,
      cacheWriteTokens: tokens,
      cost: number,
    }),
  ),
  metadata: loose(z.object({ displayRole: text, kind: text, userRunSpan: number })),
});
const StoredMessage = z.extend(MessageHead, { content: z.union([z.string(), blocksOf(Block)]) });
/** A message of a session. */
export type Message = z.infer<typeof MessageHead> & { content: Block[] };

const StoredRow = z.object({
  ts: z.number(),
  type: z.enum(['say', 'ask']),
  say: text,
  ask: text,
  text,
  partial: flag,
  images: loose(z.array(z.string())),
  files: loose(z.array(z.unknown())),
  modelInfo: loose(z.object({ modelId: text })),
});
/** A row of a task. Its `kind` is its `say` or its `ask`. */
export type Row = z.infer<typeof StoredRow> & { kind: string };

/** A record of either store. */
export type ClineRecord = Message | Row;

/** The JSON in the text of a row that stands for a request, or for several. */
export const Request = z.object({
  request: text,
  tokensIn: tokens,
  tokensOut: tokens,
  cacheReads: tokens,
  cacheWrites: tokens,
  cost: number,
  cancelReason: text,
});

/** Implements `decode`. */
export function decode(value: object, scan: Scan): ClineRecord | undefined {
  if ('role' in value) {
    const message = parseNoting(StoredMessage, value, scan);
    const content = message?.content ?? [];
    const blocks: (Block | undefined)[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    if (message) return { ...message, content: blocks.filter((block) => block !== undefined) };
  } else {
    const row = parseNoting(StoredRow, value, scan);
    if (row) return { ...row, kind: row[row.type] ?? '' };
  }
  scan.note('malformed_record');
  return undefined;
}

/** Implements `label`. */
export function label(value: object): Sighting {
  const { role, say, ask } = Object(value);
  return { type: role ?? say ?? ask };
}

/** A message's counts. Cline counts cached tokens as input too. */
export function usageOf({ metrics }: Pick<Message, 'metrics'>): Usage | undefined {
  if (!metrics) return undefined;
  const { inputTokens, outputTokens: output, cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = metrics;
  const input = inputTokens && Math.max(0, inputTokens - (cacheRead ?? 0) - (cacheWrite ?? 0));
  return reported({ input, output, cacheRead, cacheWrite });
}

/** The counts of a task's request. */
export const requestUsage = (request: z.infer<typeof Request> = {}): Usage | undefined =>
  reported({
    input: request.tokensIn,
    output: request.tokensOut,
    cacheRead: request.cacheReads,
    cacheWrite: request.cacheWrites,
  });
