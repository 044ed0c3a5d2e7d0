// The fields that we read. What is not named here has no way out of the store.
import type { Scan, Sighting } from '@turntail/core/provider';
import { blocksOf, flag, number, options, parseNoting, text } from '@turntail/fields';
import * as z from 'zod/mini';

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('thinking'), thinking: z.string() }),
  z.object({ type: z.literal('image') }),
  z.object({ type: z.literal('tool_use'), name: z.string(), input: z.optional(z.unknown()) }),
]);

const Message = z.object({
  role: z.enum(['user', 'assistant']),
  message: z.object({ content: z.union([z.string(), blocksOf(Block)]) }),
});

const Other = z.discriminatedUnion('type', [
  z.object({ type: z.literal('turn_ended'), status: text, error: text }),
  z.object({ type: z.literal('metadata'), metadata: z.object({}) }),
]);

/** One piece of a message. Only the text layout has a call's output, and trims the values of its input. */
export type Content = z.infer<typeof Block> & { output?: string; isTrimmed?: boolean };

/** A prompt, some injected text, or one model response. */
export interface Message {
  type: 'user' | 'assistant';
  content: Content[];
  /** In the text layout, a reply may have been left out with the reasoning that it cannot be told from. */
  omitted?: ['text'];
}

/** One line of a transcript. A message of the text layout takes many. */
export type CursorRecord = Message | z.infer<typeof Other> | { type: 'line'; line: string };

/** Reads a line's object. */
export function decode(value: object, scan: Scan): CursorRecord | undefined {
  if (!('role' in value)) return Other.safeParse(value).data;
  const found = parseNoting(Message, value, scan);
  if (found) {
    const { content } = found.message;
    const blocks = typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content;
    return { type: found.role, content: blocks.filter((block) => block !== undefined) };
  }
  if (value.role === 'user' || value.role === 'assistant') scan.note('malformed_record');
  return undefined;
}

/** A message has a role in place of a type. No record has a version. */
export const label = (value: object): Sighting => ('role' in value ? { type: value.role } : value);

const Meta = z.object({ cwd: text, title: text, createdAtMs: number });

/** What the command line's `meta.json` says of a session. */
export const metaIn = (json: unknown) => Meta.safeParse(json).data;

const Trust = z.object({ workspacePath: z.string() });

/** The directory that a project's `.workspace-trusted` names. */
export const workspaceIn = (json: unknown): string | undefined => Trust.safeParse(json).data?.workspacePath;

const Questions = z.object({
  questions: z.array(z.object({ prompt: z.string(), options })),
});

/** The questions in the input of `AskQuestion`. */
export const questionsIn = (input: unknown) => Questions.safeParse(input).data?.questions;

const McpInput = z.object({ server: text });

/** The server that the input of `CallMcpTool` or `FetchMcpResource` names. */
export const serverIn = (input: unknown): string | undefined => McpInput.safeParse(input).data?.server;

const Todos = z.object({ merge: flag, todos: z.array(z.object({ id: text, content: text, status: text })) });

/** The list in the input of `TodoWrite` or `CreatePlan`. With `merge`, it holds only changes to an earlier one. */
export const todosIn = (input: unknown) => Todos.safeParse(input).data;

const FileInput = z.object({
  path: text,
  file_path: text,
  target_notebook: text,
  old_string: text,
  new_string: text,
  contents: text,
  patch: text,
});

/** The input of a tool that changes files. */
export const fileInputIn = (input: unknown) => FileInput.safeParse(input).data;
