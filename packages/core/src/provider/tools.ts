import type { Json } from '../encoding/json.ts';
import type { PlanItem, Question, ToolCall } from '../model/entry.ts';
import type { DraftCall } from './draft.ts';
import { titleOf } from './titles.ts';

/**
 * An agent's tools by name: the kind of each, then the fields of its input that may serve as its title.
 * A `proposal` is a `plan` that the model offers for approval. Its title is the plan's whole text.
 */
export type ToolTable = Record<string, readonly [kind: ToolCall['kind'] | 'proposal', ...titleFields: string[]]>;

/** How most agents name the tools of an MCP server. */
const MCP_NAME = /^mcp__(.+?)__(.+)$/;

/** A call that has no result yet, with its kind, title and MCP server worked out. `input` is parsed JSON. */
export function toolCall(table: ToolTable, id: string, name: string, input: unknown): DraftCall {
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
    exitCode: undefined,
    durationMs: undefined,
    edits: undefined,
    images: undefined,
  };
}

/**
 * A question, from the shapes in which agents store its options. Several answers are joined, and an empty one is none.
 * With `isMultiple` it says which options were chosen, also from answers that the agent has joined with commas.
 */
export function question(
  text: string,
  options: readonly (string | { label: string; description?: string })[] = [],
  answer?: string | readonly string[],
  isMultiple = false,
): Question {
  const labels = options.map((option) => (typeof option === 'string' ? option : option.label));
  const descriptions = options.map((option) => (typeof option === 'string' ? '' : (option.description ?? '')));
  const joined = (typeof answer === 'string' ? answer : answer?.join(', ')) || undefined;
  const isChosen = (label: string) =>
    typeof answer === 'string' ? `, ${answer}, `.includes(`, ${label}, `) : answer?.includes(label);
  return {
    question: text,
    options: labels,
    descriptions: descriptions.some(Boolean) ? descriptions : undefined,
    answer: joined,
    chosen: isMultiple && joined ? labels.filter(isChosen) : undefined,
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
