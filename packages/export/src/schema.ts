import type {
  AssistantEntry,
  Entry,
  FileChange,
  Image,
  NoticeEntry,
  PlanItem,
  Question,
  ToolCall,
  Usage,
  UserEntry,
} from '@turntail/core';
import * as z from 'zod/mini';

/** A schema for every field of a type, the optional ones too, and for no other. */
type Shape<T> = { [Field in keyof T]-?: z.ZodMiniType<T[Field]> };

const count = z.optional(z.int().check(z.nonnegative()));

const usage = z.strictObject({
  input: count,
  output: count,
  cacheRead: count,
  cacheWrite: count,
} satisfies Shape<Usage>);

const question = z.strictObject({
  question: z.string(),
  options: z.array(z.string()),
  descriptions: z.optional(z.array(z.string())),
  answer: z.optional(z.string()),
  chosen: z.optional(z.array(z.string())),
} satisfies Shape<Question>);

const images = z.optional(z.array(z.strictObject({ mediaType: z.string(), bytes: z.int() } satisfies Shape<Image>)));

const fileChange = z.strictObject({
  path: z.string(),
  op: z.enum(['add', 'update', 'delete', 'move']),
  to: z.optional(z.string()),
  diff: z.optional(z.string()),
  numbered: z.optional(z.boolean()),
  added: count,
  removed: count,
  omitted: z.optional(z.array(z.enum(['diff']))),
} satisfies Shape<FileChange>);

const planItem = z.strictObject({
  text: z.string(),
  status: z.enum(['pending', 'active', 'done', 'dropped']),
} satisfies Shape<PlanItem>);

const toolCall = z.strictObject({
  id: z.string(),
  name: z.string(),
  kind: z.enum(['read', 'search', 'edit', 'execute', 'fetch', 'question', 'plan', 'agent', 'other']),
  title: z.string(),
  status: z.enum(['pending', 'ok', 'error', 'denied', 'interrupted', 'unknown']),
  input: z.json(),
  output: z.optional(z.string()),
  omitted: z.optional(z.array(z.enum(['input', 'output', 'image', 'changes']))),
  exitCode: z.optional(z.int()),
  durationMs: count,
  changes: z.optional(z.array(fileChange)),
  images,
  questions: z.optional(z.array(question)),
  plan: z.optional(z.array(planItem)),
  proposal: z.optional(z.literal(true)),
  server: z.optional(z.string()),
  subagent: z.optional(z.string()),
  parent: z.optional(z.string()),
} satisfies Shape<ToolCall>);

const common = {
  id: z.string(),
  timestamp: z.optional(z.string()),
  text: z.string(),
  omitted: z.optional(z.array(z.enum(['text', 'tools', 'blocks', 'image', 'attachment', 'reasoning', 'output']))),
  endsTurn: z.optional(z.boolean()),
};

const entry = z.discriminatedUnion('role', [
  z.strictObject({
    ...common,
    role: z.literal('user'),
    images,
    output: z.optional(z.string()),
  } satisfies Shape<UserEntry>),
  z.strictObject({
    ...common,
    role: z.literal('assistant'),
    tools: z.array(toolCall),
    model: z.optional(z.string()),
    usage: z.optional(usage),
    reasoning: z.optional(z.string()),
    provisional: z.optional(z.literal(true)),
  } satisfies Shape<AssistantEntry>),
  z.strictObject({
    ...common,
    role: z.literal('notice'),
    kind: z.enum(['command', 'compaction', 'clear', 'interrupted', 'error']),
    reason: z.optional(z.enum(['rate_limit', 'auth', 'overloaded', 'context', 'other'])),
    output: z.optional(z.string()),
  } satisfies Shape<NoticeEntry>),
]);

/** `Shape` proves that whatever the schema accepts is an entry. This type proves that the schema accepts every entry. */
type Complete<Schema> = [Entry] extends [z.output<Schema>] ? Schema : never;

/** Exactly today's entry, as a zod schema. It stops compiling when it and `Entry` differ. */
export const entrySchema: z.ZodMiniType<Entry> = entry satisfies Complete<typeof entry>;

/** Lets a part of the JSON Schema accept what a later release may add. Today's enum members stay, as examples. */
function openToAdditions({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
  if (jsonSchema.enum) {
    jsonSchema.examples = jsonSchema.enum;
    delete jsonSchema.enum;
  }
}

/**
 * An entry as a JSON Schema of draft 2020-12. The package also ships it as `entry.schema.json`. It accepts fields and
 * enum members that it does not know, so that it also accepts the exports of later releases.
 */
export const entryJsonSchema = (): Record<string, unknown> => ({
  title: 'Turntail entry',
  description: 'One item of a conversation with a coding agent: a prompt, a response or a notice.',
  ...z.toJSONSchema(entrySchema, { override: openToAdditions }),
});
