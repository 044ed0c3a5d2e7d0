// The fields that we read. What is not named here has no way out of the store.
import { flag, loose, number, options, text, tokens, typesOf } from '@turntail/fields';
import * as z from 'zod/mini';

/** A row of `session` or `session_v2`. */
export const SessionRow = z.object({
  id: z.string(),
  parent_id: text,
  directory: text,
  title: text,
  time_created: number,
  time_updated: number,
  time_archived: number,
});
export type SessionRow = z.infer<typeof SessionRow>;

/** Where a staged undo cuts the session. */
export const Revert = z.object({ messageID: z.string(), partID: text });
export type Revert = z.infer<typeof Revert>;

/** Where a message lies: its time in 1.x, its sequence number in 2.x. */
export const Key = z.object({ at: z.number(), id: z.string() });
export type Key = z.infer<typeof Key>;

const File = z.object({ mime: text });

/** 2.x imports 1.x calls with their conventions, so one schema has the fields of both. */
const ToolState = z.object({
  status: z.string(),
  input: z.optional(z.unknown()),
  output: text,
  attachments: loose(z.array(z.unknown())),
  content: loose(z.array(z.object({ type: text, text }))),
  error: loose(z.union([z.string(), z.object({ type: text, message: text })])),
  metadata: loose(
    z.object({
      exit: loose(z.nullable(z.number())),
      signal: text,
      timeout: flag,
      error: flag,
      output: text,
      interrupted: flag,
      background: flag,
      status: text,
      answers: loose(z.array(z.array(z.string()))),
      loaded: loose(z.array(z.string())),
      sessionId: text,
      sessionID: text,
    }),
  ),
});
export type ToolState = z.infer<typeof ToolState>;

/** A piece of a message: a row of `part` in 1.x, an item of `content` in 2.x. */
export const Part = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('text'),
    text: z.string(),
    synthetic: flag,
    ignored: flag,
    metadata: loose(z.object({ opencodeComment: loose(z.object({ comment: z.string() })) })),
  }),
  z.object({ type: z.literal('subtask'), prompt: text, command: text }),
  z.object({ type: z.literal('reasoning'), text: z.string() }),
  z.extend(File, { type: z.literal('file') }),
  // The first two fields are 1.x's, the next two 2.x's.
  z.object({ type: z.literal('tool'), callID: text, tool: text, id: text, name: text, state: ToolState }),
]);
export type Part = z.infer<typeof Part>;

/** The types of part that we read. */
export const PART_TYPES = typesOf(Part);

const Response = z.object({
  modelID: text,
  model: loose(z.object({ id: text })),
  tokens: loose(
    z.object({
      total: number,
      input: tokens,
      output: tokens,
      reasoning: tokens,
      cache: loose(z.object({ read: tokens, write: tokens })),
    }),
  ),
  finish: text,
  time: loose(z.object({ completed: number })),
  error: loose(z.object({ name: text, type: text })),
  retry: loose(z.object({})),
  summary: flag,
  content: loose(z.array(z.unknown())),
});

/** A message of either version. 1.x has only the first two types, and all its content in parts. */
export const Message = z.discriminatedUnion('type', [
  z.object({ type: z.literal('user'), text, files: loose(z.array(File)) }),
  z.extend(Response, { type: z.literal('assistant') }),
  z.object({ type: z.literal('synthetic'), text }),
  z.object({ type: z.literal('skill'), name: z.string() }),
  z.object({ type: z.literal('shell'), command: z.string() }),
  z.object({ type: z.literal('compaction'), status: text }),
  z.object({ type: z.literal('idle'), outcome: text }),
]);
export type Message = z.infer<typeof Message>;

/** The types of message that we read. */
export const MESSAGE_TYPES = typesOf(Message);

/** The arguments that give a call its title or its MCP server. */
export const Arguments = z.object({ patchText: text, server: text });

/** The input of `question`. */
export const Questions = z.object({
  questions: z.array(z.object({ question: z.string(), options })),
});

/** The input of `todowrite`. */
export const Todos = z.object({ todos: z.array(z.object({ content: z.string(), status: text })) });
