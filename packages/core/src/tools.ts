import type { Json, PlanItem, ToolCall } from './model.ts';

/** An agent's tools by name: the kind of each, then the fields of its input that may serve as its title. */
export type ToolTable = Record<string, readonly [kind: ToolCall['kind'], ...titleFields: string[]]>;

/** Tried for every tool, after its own. */
const TITLE_FIELDS = ['command', 'file_path', 'path', 'pattern', 'query', 'url', 'description', 'prompt'];

/** A call that has no result yet, with its kind and title looked up. `input` is parsed JSON. */
export function toolCall(table: ToolTable, id: string, name: string, input: unknown): ToolCall {
  const [kind, ...fields] = (Object.hasOwn(table, name) && table[name]) || (['other'] as const);
  const record = (typeof input === 'object' ? input : undefined) as Record<string, unknown> | null | undefined;
  const candidates = [...fields, ...TITLE_FIELDS].map((field) => record?.[field]);
  const title = [input, ...candidates].find((value): value is string => typeof value === 'string' && /\S/.test(value));
  // V8 copies an object much faster when the copy gains no keys, so those that a result fills in are here already.
  const outcome = { output: undefined, omitted: undefined, plan: undefined, questions: undefined };
  return { id, name, kind, title: title ?? name, status: 'pending', input: (input ?? null) as Json, ...outcome };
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
