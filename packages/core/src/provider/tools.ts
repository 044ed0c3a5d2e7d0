import type { Json } from '../encoding/json.ts';
import type { PlanItem, Question, ToolCall } from '../model/entry.ts';
import { titleOf } from './titles.ts';

/**
 * An agent's tools by name: the kind of each, then the fields of its input that may serve as its title.
 * A `proposal` is a `plan` that the model offers for approval.
 */
export type ToolTable = Record<string, readonly [kind: ToolCall['kind'] | 'proposal', ...titleFields: string[]]>;

/** How most agents name the tools of an MCP server. */
const MCP_NAME = /^mcp__(.+?)__(.+)$/;

/** A call that has no result yet, with its kind, title and MCP server worked out. `input` is parsed JSON. */
export function toolCall(table: ToolTable, id: string, name: string, input: unknown): ToolCall {
  const [kind, ...fields] = (Object.hasOwn(table, name) && table[name]) || (['other'] as const);
  const [, server, tool = name] = MCP_NAME.exec(name) ?? [];
  return {
    id,
    name,
    kind: kind === 'proposal' ? 'plan' : kind,
    title: titleOf(tool, input, fields),
    status: 'pending',
    input: (input ?? null) as Json,
    proposal: kind === 'proposal' || undefined,
    server,
    // V8 copies an object much faster when the copy gains no keys, so those that a result fills in are here already.
    output: undefined,
    omitted: undefined,
    plan: undefined,
    questions: undefined,
  };
}

/** A question, from the shapes in which agents store its options. Several answers are joined, and an empty one is none. */
export function question(
  text: string,
  options: readonly (string | { label: string })[] = [],
  answer?: string | readonly string[],
): Question {
  return {
    question: text,
    options: options.map((option) => (typeof option === 'string' ? option : option.label)),
    answer: (typeof answer === 'string' ? answer : answer?.join(', ')) || undefined,
  };
}

const PLAN_STATUSES = new Map<string | undefined, PlanItem['status']>([
  ['in_progress', 'active'],
  ['completed', 'done'],
  ['done', 'done'],
  ['cancelled', 'dropped'],
  ['abandoned', 'dropped'],
]);

/** An item of a plan, from the words that agents use for its status. */
export const planItem = (text: string, status: string | undefined): PlanItem => ({
  text,
  status: PLAN_STATUSES.get(status) ?? 'pending',
});
