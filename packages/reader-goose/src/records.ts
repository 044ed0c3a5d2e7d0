// The fields that we read of a message, which is the same in a row and in a line of an older file.
import type { Usage } from '@turntail/core';
import type { Scan } from '@turntail/core/provider';
import { blocksOf, flag, loose, number, parseNoting, reported, text, tokens } from '@turntail/fields';
import * as z from 'zod/mini';

/** Goose stores one copy of some texts for the model and another for the person. */
const annotations = loose(z.object({ audience: loose(z.array(z.string())) }));

const Text = z.object({ type: z.literal('text'), text: z.string(), annotations });
const Image = z.object({ type: z.literal('image'), data: text, mimeType: text, annotations });
const Resource = z.object({ type: z.literal('resource'), resource: loose(z.object({ text })), annotations });
const Items = blocksOf(z.discriminatedUnion('type', [Text, Image, Resource]));

const Request = z.object({
  type: z.literal('toolRequest'),
  id: z.string(),
  toolCall: z.object({ value: loose(z.object({ name: z.string(), arguments: z.optional(z.unknown()) })) }),
  _meta: loose(z.object({ 'goose.toolCall.providerIndex': number, goose_extension: text })),
});
const Outcome = z.object({
  content: loose(Items),
  isError: flag,
  structuredContent: loose(z.object({ exit_code: number })),
  _meta: loose(z.object({ subagent_session_id: text })),
});
const Response = z.object({
  type: z.literal('toolResponse'),
  id: z.string(),
  // Older releases store the content with nothing around it.
  toolResult: z.object({ status: text, error: text, value: loose(z.union([Items, Outcome])) }),
});

const Block = z.discriminatedUnion('type', [
  Text,
  Image,
  Request,
  Response,
  z.object({ type: z.literal('document') }),
  z.object({ type: z.literal('thinking'), thinking: text }),
  z.object({ type: z.literal('reasoning'), text }),
  // These two only tell the kind of a failure, and are never exported.
  z.object({ type: z.literal('error'), kind: text, message: text }),
  z.object({ type: z.literal('contextLengthExceeded') }),
]);

const Counts = z.object({
  inputTokens: tokens,
  outputTokens: tokens,
  cacheReadTokens: tokens,
  cacheWriteTokens: tokens,
});

const Stored = z.object({
  id: text,
  role: z.enum(['user', 'assistant']),
  created: number,
  content: blocksOf(Block),
  metadata: loose(
    z.object({
      userVisible: flag,
      agentVisible: flag,
      inference: loose(z.object({ requestedModel: text, resolvedModel: text })),
      usage: loose(Counts),
    }),
  ),
});

/** A piece of a message. */
export type Block = z.infer<typeof Block>;
/** A call as it is stored. */
export type ToolRequest = z.infer<typeof Request>;
/** A result as it is stored. */
export type ToolResponse = z.infer<typeof Response>;
/** What a call gave back. */
export type Outcome = z.infer<typeof Outcome>;
/** One message. */
export type Message = Omit<z.infer<typeof Stored>, 'content'> & { content: Block[] };

/** Reads a message. One that is malformed is noted. */
export function decodeMessage(value: object, scan: Scan): Message | undefined {
  const message = parseNoting(Stored, value, scan);
  if (!message) scan.note('malformed_record');
  return message && { ...message, content: message.content.filter((block) => block !== undefined) };
}

/** Whether a piece of content was meant for the person. */
export const isForPerson = (item: { annotations?: z.infer<typeof annotations> }): boolean =>
  item.annotations?.audience?.includes('user') !== false;

/** A message's time in milliseconds. Goose counts seconds, but some of its clients have written milliseconds. */
export const millisecondsOf = (created: number | undefined): number | undefined =>
  created && (created > 1e10 ? created : created * 1000);

/** Counts as an entry has them. Goose counts cached tokens as input too. */
export function usageOf(counts: z.infer<typeof Counts> = {}): Usage | undefined {
  const { inputTokens, outputTokens: output, cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = counts;
  const input = inputTokens && Math.max(0, inputTokens - (cacheRead ?? 0) - (cacheWrite ?? 0));
  return reported({ input, output, cacheRead, cacheWrite });
}
