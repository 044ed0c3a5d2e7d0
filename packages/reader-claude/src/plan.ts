// `TodoWrite` replaces the whole plan. `TaskCreate` and `TaskUpdate` change one task each, and core folds those.
import { type DraftCall, planItem, type TaskChange } from '@turntail/core/provider';
import { type Details, taskCreateIn, taskUpdateIn, todosIn } from './records.ts';

/** How the names of the tools that change the plan end in a record. A short text that starts with a rare byte is found fastest. */
export const planMarkers = ['TodoWrite"', 'Create"', 'Update"'];

/** A call of the kind `plan`, with what its input does to the plan. */
export function startPlanCall(call: DraftCall): DraftCall {
  if (call.name === 'TodoWrite') {
    const plan = todosIn(call.input)?.map(({ content, status }) => planItem(content, status));
    const current = plan?.find(({ status }) => status === 'active') ?? plan?.find(({ status }) => status === 'pending');
    return { ...call, title: (current ?? plan?.at(-1))?.text ?? call.title, plan };
  }
  const update = call.name === 'TaskUpdate' ? taskUpdateIn(call.input) : undefined;
  if (!update) return call;
  const { taskId, subject, status, owner } = update;
  const change = [subject, status, owner].filter(Boolean).join(', ');
  return {
    ...call,
    title: change ? `Task ${taskId}: ${change}` : call.title,
    taskChange: {
      task: String(taskId),
      op: status === 'deleted' ? 'delete' : 'update',
      text: subject,
      status: status === undefined ? undefined : planItem('', status).status,
    },
  };
}

/** The task that a `TaskCreate` added. Only the result has its id, and ids count from 1. */
export function createdTask(input: unknown, details: Details | undefined, output: string): TaskChange | undefined {
  const task = details?.task?.id ?? /^Task #(\w+) created/.exec(output)?.[1];
  if (task === undefined) return undefined;
  return { task, op: task === '1' ? 'first' : 'add', text: taskCreateIn(input)?.subject };
}
