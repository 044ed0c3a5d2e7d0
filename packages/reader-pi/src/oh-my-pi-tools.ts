import type { ToolCall } from '@turntail/core';
import { type ToolTable, toolCall } from '@turntail/core/provider';
import { loose, options, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { identify } from './locate.ts';
import { Phases, type ResultMessage } from './records.ts';
import { finishCall, TOOLS } from './tools.ts';

const OMP_TOOLS: ToolTable = {
  ...TOOLS,
  glob: ['search', 'pattern'],
  ast_grep: ['search'],
  ast_edit: ['edit'],
  eval: ['execute', 'code'],
  fetch: ['fetch', 'url'],
  web_search: ['fetch'],
  ask: ['question'],
  todo: ['plan', 'task', 'op'],
  task: ['agent', 'task', 'i'],
};

const Questions = z.object({
  questions: z.array(z.object({ question: z.string(), options })),
});
const Outcome = z.object({ id: text, selectedOptions: loose(z.array(z.string())), customInput: text });

/** The few fields that we read of a result's `details`. `results` has one item for each question or subagent. */
export const Details = z.extend(Outcome, {
  results: loose(z.array(Outcome)),
  progress: loose(z.array(z.object({ id: text }))),
  async: loose(z.object({})),
  phases: loose(Phases),
});
export type Details = z.infer<typeof Details>;

/** The session id of a subagent, whose name is unique only under its parent. */
export const subagentId = (parent: string, name: string): string => `${parent}:${name}`;

/** How the calls in the session at `path` start, and how the result with these details finishes one. */
export const toolsOf = (details: Details | undefined, path: string) => ({
  startCall,
  finishCall: (call: ToolCall, result: ResultMessage): ToolCall => withDetails(finishCall(call, result), details, path),
});

function startCall(id: string, name: string, input: unknown): ToolCall {
  const call = toolCall(OMP_TOOLS, id, name, input);
  if (name !== 'ask') return call;
  const questions = Questions.safeParse(input).data?.questions.map(({ question, options = [] }) => ({
    question,
    options: options.map(({ label }) => label),
  }));
  return { ...call, title: questions?.[0]?.question ?? call.title, questions };
}

function withDetails(call: ToolCall, details: Details | undefined, path: string): ToolCall {
  // A refusal has no mark but its wording.
  if (call.status === 'error' && call.output?.startsWith('Tool call denied by user'))
    return { ...call, status: 'denied' };
  if (!details) return call;
  switch (call.name) {
    case 'ask': {
      const answers = (details.results ?? [details]).map(({ selectedOptions = [], customInput }) =>
        [...selectedOptions, customInput].filter(Boolean).join(', '),
      );
      return {
        ...call,
        questions: call.questions?.map((asked, at) => ({ ...asked, answer: answers[at] || undefined })),
      };
    }
    case 'todo':
      return { ...call, plan: call.status === 'ok' ? details.phases : undefined };
    case 'task': {
      const [parent, name] = [identify(path).id, details.results?.[0]?.id ?? details.progress?.[0]?.id];
      // While a subagent runs on, the result is only directions to the model.
      const output = details.async && call.status === 'ok' && !details.results?.length ? undefined : call.output;
      return { ...call, output, subagent: parent && name && subagentId(parent, name) };
    }
    default:
      return call;
  }
}
