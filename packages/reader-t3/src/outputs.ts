// A result is whatever the driven agent gave its model, with that agent's wrappers and its words for a refusal or a stop.
import type { ToolCall } from '@turntail/core';
import {
  type DraftCall,
  type Edit,
  inlineImage,
  joinBlocks,
  replaceEdit,
  withoutReminders,
} from '@turntail/core/provider';
import { blocksOf, loose, number, text, valued } from '@turntail/fields';
import * as z from 'zod/mini';

const Text = z.object({ type: z.literal('text'), text: z.string() });
/** Claude has a `source`. MCP servers and the Agent Client Protocol have the other fields. */
const Image = z.object({
  type: z.literal('image'),
  source: loose(z.object({ media_type: text, data: text })),
  mimeType: text,
  data: text,
});
/** How the Agent Client Protocol shows an edit. Agents differ on whether the texts are the whole file. */
const Diff = z.object({ type: z.literal('diff'), path: z.string(), oldText: text, newText: z.string() });
/** The Agent Client Protocol puts each block inside another. */
const Nested = z.object({
  type: z.literal('content'),
  content: valued(z.union([Text, Image]), (block) => Object(block).type === 'text'),
});
const Content = z.union([z.string(), blocksOf(z.discriminatedUnion('type', [Text, Image, Nested, Diff]))]);

/** What a tool gave back: text, blocks, or an object around them. */
export const Output = z.union([
  Content,
  z.object({ content: loose(Content), stdout: text, stderr: text, exitCode: number }),
]);
export type Output = z.infer<typeof Output>;

/** Claude's wrapper of an error, and OpenCode's of a subagent's report. */
const WRAPPERS = [
  /^<tool_use_error>([\s\S]*)<\/tool_use_error>\s*$/,
  /^(?:task_id: .*\n\n|<task id=.*\n)?<task_result>\n([\s\S]*)\n<\/task_result>/,
];
/** Claude moves a large result to a file, and keeps its start. */
const PERSISTED = /^<persisted-output>\n(?:.+\n)+\nPreview .*\n([\s\S]*)\n<\/persisted-output>/;
const DENIED =
  /^(?:User declined tool execution\.|The user doesn't want to proceed|(?:Error: )?The user (?:rejected permission|has specified a rule))/;
const STOPPED = /^(?:User cancelled tool execution\.|\[Request interrupted by user|Tool execution aborted)/;

/** The text of a tool's output, without what is meant for the model, and what it leaves out. */
export function readOutput(output: Output | undefined): Pick<DraftCall, 'output' | 'omitted' | 'images'> {
  if (output === undefined) return {};
  if (typeof output === 'string') return unwrap(withoutReminders(output));
  if (Array.isArray(output)) {
    const blocks = output.map((block) => (block?.type === 'content' ? block.content : block));
    const read = readOutput(joinBlocks(blocks.map((block) => (block?.type === 'text' ? block.text : ''))));
    const stored = blocks.flatMap((block) => (block?.type === 'image' ? block : []));
    const images = stored.flatMap(({ source, mimeType = source?.media_type, data = source?.data }) =>
      data ? inlineImage(mimeType, data) : [],
    );
    return { ...read, images, omitted: images.length < stored.length ? ['image'] : read.omitted };
  }
  const { content, stdout, stderr } = output;
  if ((content ?? stdout ?? stderr) === undefined) return { omitted: ['output'] };
  return readOutput(content ?? joinBlocks([stdout ?? '', stderr ?? '']));
}

/** The edits that an output of the Agent Client Protocol shows. */
export function editsShownIn(output: Output | undefined): Edit[] | undefined {
  const diffs = Array.isArray(output) ? output.filter((block) => block?.type === 'diff') : [];
  const edits = diffs.map(({ path, oldText = '', newText }) =>
    replaceEdit(path, [{ before: oldText, after: newText }]),
  );
  return edits.length > 0 ? edits : undefined;
}

function unwrap(whole: string): Pick<DraftCall, 'output' | 'omitted'> {
  const preview = PERSISTED.exec(whole)?.[1];
  if (preview !== undefined) return { output: preview, omitted: ['output'] };
  return { output: WRAPPERS.reduce((rest, wrapper) => wrapper.exec(rest)?.[1] ?? rest, whole) };
}

/** A call's outcome. Agents report a refusal or a stop as a failure, and only its text tells them apart. */
export function refineOutcome(outcome: ToolCall['status'], output = ''): ToolCall['status'] {
  if (outcome === 'ok') return outcome;
  if (DENIED.test(output)) return 'denied';
  return STOPPED.test(output) ? 'interrupted' : outcome;
}
