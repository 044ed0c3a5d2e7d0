// The shapes that both generations share. What a schema does not name has no way out of the store.
import type { PlanItem, Question } from '@turntail/core';
import { parseJson, planItem, question, type Scan } from '@turntail/core/provider';
import { flag, loose, options, parseNoting, text } from '@turntail/fields';
import type { Row } from '@turntail/sqlite';
import * as z from 'zod/mini';

/** A field that is passed on as it is. */
export const anything = z.optional(z.unknown());

/** A prompt's attachments, whose bytes are in files. */
export const Attachments = z.array(z.object({ type: text, id: text, mimeType: text }));
/** What an agent asks the person. */
export const Questions = z.array(z.object({ id: text, question: z.string(), options, multiSelect: flag }));
const Choice = z.union([z.string(), z.array(z.string())]);
/** The person's answers, by a question's id or its text. */
export const Answers = z.record(z.string(), loose(z.union([Choice, z.object({ answers: Choice })])));
/** Each agent has its own word for a step's text. */
export const Steps = z.array(z.object({ step: text, text, content: text, status: text }));

/** The value of a JSON column, if it has this shape. */
export const parse = <T>(schema: z.ZodMiniType<T>, json: unknown): T | undefined =>
  schema.safeParse(parseJson(String(json))).data;

/** A row's `payload_json`. One that cannot be read costs only its row, and is counted. */
export function payloadOf<T>(schema: z.ZodMiniType<T>, row: Row | undefined, scan: Scan): T | undefined {
  const payload = parseNoting(schema, parseJson(row?.payload_json), scan);
  if (payload === undefined && !row?.oversized) scan.note('malformed_record');
  return payload;
}

/** Questions with their answers, which are filed under a question's id or its text. */
export function readQuestions(
  questions: z.infer<typeof Questions> = [],
  answers: z.infer<typeof Answers> = {},
): Question[] {
  const given = new Map(Object.entries(answers));
  return questions.map(({ id = '', question: asked, options, multiSelect }) => {
    const answer = given.get(id) ?? given.get(asked);
    const chosen = typeof answer === 'object' && 'answers' in answer ? answer.answers : answer;
    return question(asked, options, chosen, multiSelect);
  });
}

/** A todo list. */
export const readPlan = (steps: z.infer<typeof Steps> | undefined): PlanItem[] | undefined =>
  steps?.map(({ step, text, content, status = '' }) =>
    planItem(step ?? text ?? content ?? '', ['inProgress', 'running'].includes(status) ? 'in_progress' : status),
  );
