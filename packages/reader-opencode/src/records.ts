// The fields that we read. What is not named here has no way out of the store.
import { flag, loose, number, options, text, tokens, typesOf } from '@turntail/fields';
import * as z from 'zod/mini';

/** A row of `session` or `session_v2`. */
export const SessionRow = z.object({
  id: z.string(),
  parent_id: text,
  fork_session_id: text,
  agent: text,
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

/** A session's own file, from before the database. */
export const SessionFile = z.object({
  directory: z.string(),
  title: text,
  parentID: text,
  version: text,
  revert: loose(Revert),
  time: z.object({ created: z.number(), archived: number }),
});
export type SessionFile = z.infer<typeof SessionFile>;

/** When a message began, as its JSON has it. */
export const Created = z.object({ time: z.object({ created: z.number() }) });

/** Where a message lies: its time in 1.x, its sequence number in 2.x. */
export const Key = z.object({ at: z.number(), id: z.string() });
export type Key = z.infer<typeof Key>;

/** An attached file. 1.x has a `url`, and 2.x a `uri` in a result or base64 `data` in a prompt. */
const File = z.object({ mime: text, url: text, uri: text, data: text });
export type File = z.infer<typeof File>;

/** What a call did to one file. Older 1.x releases keep the whole file before and after, and later ones a patch. */
const FileDiff = z.object({ patch: text, diff: text, before: text, after: text });
export type FileDiff = z.infer<typeof FileDiff>;

const editResult = { diff: text, filediff: loose(FileDiff) };

/** Why a request failed. 1.x has the first two fields. */
const Failure = z.object({
  name: text,
  data: loose(z.object({ statusCode: number, message: text })),
  type: text,
  status: number,
  message: text,
});
export type Failure = z.infer<typeof Failure>;

/** 2.x imports 1.x calls with their conventions, so one schema has the fields of both. */
const ToolState = z.object({
  status: z.string(),
  input: z.optional(z.unknown()),
  output: text,
  attachments: loose(z.array(File)),
  content: loose(z.array(z.extend(File, { type: text, text }))),
  time: loose(z.object({ start: number, end: number })),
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
      truncated: flag,
      outputPath: text,
      exists: flag,
      ...editResult,
      files: loose(z.array(FileDiff)),
      results: loose(z.array(z.object(editResult))),
    }),
  ),
});
export type ToolState = z.infer<typeof ToolState>;

/** A call and its result. `callID` and `tool` are 1.x's, and `id`, `name` and `time` are 2.x's. */
const ToolPart = z.object({
  type: z.literal('tool'),
  callID: text,
  tool: text,
  id: text,
  name: text,
  time: loose(z.object({ created: number, ran: number, completed: number })),
  state: ToolState,
});
export type ToolPart = z.infer<typeof ToolPart>;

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
  ToolPart,
]);
export type Part = z.infer<typeof Part>;

/** The types of part that we read. */
export const PART_TYPES = typesOf(Part);

/** What a model's message and a compaction have in common. */
export const Response = z.object({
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
  error: loose(Failure),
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
  z.object({ type: z.literal('shell'), command: z.string(), output: loose(z.object({ output: text })) }),
  z.object({ type: z.literal('compaction'), status: text }),
  z.object({ type: z.literal('idle'), outcome: text, error: loose(Failure) }),
]);
export type Message = z.infer<typeof Message>;

/** The types of message that we read. */
export const MESSAGE_TYPES = typesOf(Message);

/** The input of a tool that reads an MCP server's resources. */
export const ResourceInput = z.object({ server: text });

/** The input of `task` or `subagent`. */
export const LaunchInput = z.object({ description: text, subagent_type: text, agent: text });

const replacement = { oldString: text, newString: text };

/** The input of any tool that edits. */
export const EditInput = z.object({
  filePath: text,
  path: text,
  ...replacement,
  edits: loose(z.array(z.object(replacement))),
  content: text,
  patchText: text,
});
export type EditInput = z.infer<typeof EditInput>;

/** The input of `question`. */
export const Questions = z.object({
  questions: z.array(z.object({ question: z.string(), options, multiple: flag })),
});

/** The input of `todowrite`. */
export const Todos = z.object({ todos: z.array(z.object({ content: z.string(), status: text })) });
