// The fields that we read of a bubble, which is one message, thought or call. It has dozens more, of context for the model.
import { parseJson, type Scan } from '@turntail/core/provider';
import { flag, loose, parseNoting, text, tokens } from '@turntail/fields';
import * as z from 'zod/mini';

/** The `type` of the person's bubbles. The agent's is 2. */
export const PERSON = 1;

/** JSON inside a string, or in some releases the value itself. */
const embedded = z.optional(
  z.transform((value): unknown => (typeof value === 'string' ? (parseJson(value) ?? (value || undefined)) : value)),
);

const Tool = z.object({
  name: z.string(),
  toolCallId: text,
  modelCallId: text,
  status: text,
  userDecision: text,
  params: embedded,
  rawArgs: embedded,
  result: embedded,
  error: embedded,
  // The rest of this can hold whole diffs, or a subagent's chat.
  additionalData: loose(z.object({ subagentComposerId: text })),
});
/** A call and its result. */
export type Tool = z.infer<typeof Tool>;

const Bubble = z.object({
  type: z.number(),
  text,
  createdAt: loose(z.union([z.string(), z.number()])),
  isSimulatedMsg: flag,
  isThought: flag,
  images: loose(z.array(z.unknown())),
  modelInfo: loose(z.object({ modelName: text })),
  thinking: loose(z.object({ text })),
  // Without a name it is a stub.
  toolFormerData: loose(Tool),
  // This only tells the kind of a failure, and is never exported.
  errorDetails: loose(z.object({ message: text })),
  conversationSummary: loose(z.object({})),
  tokenCount: loose(z.object({ inputTokens: tokens, outputTokens: tokens })),
});
/** One message, thought or call. */
export type Bubble = z.infer<typeof Bubble>;

/** Reads a bubble's JSON. One that is malformed is noted. */
export function decode(json: unknown, scan: Scan): Bubble | undefined {
  const bubble = parseNoting(Bubble, parseJson(json), scan);
  if (!bubble) scan.note('malformed_record');
  else scan.observe?.({ type: bubble.toolFormerData ? 'call' : bubble.type === PERSON ? 'person' : 'agent' });
  return bubble;
}
