// The shapes that both generations share. What a schema does not name has no way out of the store.
import type { PlanItem } from '@turntail/core';
import { type Draft, type DraftCall, joinBlocks, parseJson, planItem, type Scan } from '@turntail/core/provider';
import { loose, options, text } from '@turntail/fields';
import type { Row } from '@turntail/sqlite';
import * as z from 'zod/mini';

export const anything = z.optional(z.unknown());

export const Attachments = z.array(z.object({ type: text }));
export const Questions = z.array(z.object({ id: text, question: z.string(), options }));
const Choice = z.union([z.string(), z.array(z.string())]);
export const Answers = z.record(z.string(), loose(z.union([Choice, z.object({ answers: Choice })])));
/** Each agent has its own word for a step's text. */
export const Steps = z.array(z.object({ step: text, text, content: text, status: text }));

const Block = z.object({ type: text, text, content: loose(z.object({ type: text, text })) });
const Content = z.union([z.string(), z.array(Block)]);
/** What a tool gave back: text, blocks, or an object around them. */
export const Output = z.union([Content, z.object({ content: loose(Content), stdout: text, stderr: text })]);

/** The value of a JSON column, if it has this shape. */
export const parse = <T>(schema: z.ZodMiniType<T>, json: unknown): T | undefined =>
  schema.safeParse(parseJson(String(json))).data;

/** The fields that have a value, which makes them plain JSON. */
export const present = (fields: object): object =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/** A row's `payload_json`. One that cannot be read costs only its row, and is counted. */
export function payloadOf<T>(schema: z.ZodMiniType<T>, row: Row | undefined, scan: Scan): T | undefined {
  const payload = parse(schema, row?.payload_json);
  if (payload === undefined && !row?.oversized) scan.note('malformed_record');
  return payload;
}

/** A text without the blocks of these tags that were appended to it. */
function withoutAppended(whole: string, tags: readonly string[]): string {
  for (let rest = whole; ; ) {
    const trimmed = rest.trimEnd();
    const tag = tags.find((name) => trimmed.endsWith(`</${name}>`));
    // A block may quote its own tag. Cutting at the first can lose typed text, but never shows the block.
    const start = tag ? rest.indexOf(`<${tag}>\n`) : -1;
    if (start < 0) return rest;
    rest = rest.slice(0, start).trimEnd();
  }
}

/** The text and the marks of a prompt, without what the composer added to it. */
export function readPrompt(
  typed: string,
  attachments: z.infer<typeof Attachments> = [],
): Pick<Draft, 'text' | 'omitted'> {
  const omitted = new Set(attachments.map(({ type }) => (type === 'image' ? 'image' : 'attachment')));
  return {
    text: withoutAppended(typed, ['terminal_context', 'element_context']),
    omitted: omitted.size ? [...omitted] : undefined,
  };
}

/** The text of a tool's output, without Claude's reminders to the model, and whether it held an image. */
export function readOutput(output: z.infer<typeof Output> | undefined): Pick<DraftCall, 'output' | 'omitted'> {
  if (output === undefined) return {};
  if (typeof output === 'string') return { output: withoutAppended(output, ['system-reminder']) };
  if (Array.isArray(output)) {
    const blocks = output.map((block) => block.content ?? block);
    return {
      ...readOutput(joinBlocks(blocks.map((block) => (block.type === 'text' && block.text) || ''))),
      omitted: blocks.some(({ type }) => type === 'image') ? ['image'] : undefined,
    };
  }
  const { content, stdout, stderr } = output;
  if ((content ?? stdout ?? stderr) === undefined) return { omitted: ['output'] };
  return readOutput(content ?? joinBlocks([stdout ?? '', stderr ?? '']));
}

/** Questions with their answers, which are filed under a question's id or its text. */
export function readQuestions(questions: z.infer<typeof Questions> = [], answers: z.infer<typeof Answers> = {}) {
  const given = new Map(Object.entries(answers));
  return questions.map(({ id = '', question, options = [] }) => {
    const answer = given.get(id) ?? given.get(question);
    const chosen = typeof answer === 'object' && 'answers' in answer ? answer.answers : answer;
    return { question, options: options.map(({ label }) => label), answer: chosen && [chosen].flat().join(', ') };
  });
}

/** A todo list. */
export const readPlan = (steps: z.infer<typeof Steps> | undefined): PlanItem[] | undefined =>
  steps?.map(({ step, text, content, status = '' }) =>
    planItem(step ?? text ?? content ?? '', ['inProgress', 'running'].includes(status) ? 'in_progress' : status),
  );
