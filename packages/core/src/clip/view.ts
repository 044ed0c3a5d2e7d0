import type { Entry, ToolCall } from '../model/entry.ts';
import type { View } from '../model/page.ts';

/** An entry as a view shows it, or undefined if the view hides it. */
export function inView<T extends Entry>(entry: T, view: View): T | undefined {
  if (view === 'full' || entry.role !== 'assistant') return entry;
  if (entry.tools.length === 0) return entry.text.trim() ? entry : undefined;
  const questions = entry.tools.flatMap(asQuestion);
  return questions.length ? { ...entry, tools: questions } : undefined;
}

/** Hosts count on every call of the conversation view being a question, so a plan that is offered for approval becomes one. */
function asQuestion(call: ToolCall): ToolCall[] {
  if (call.kind === 'question') return [call];
  if (!call.proposal) return [];
  return [{ ...call, kind: 'question', questions: call.questions ?? [{ question: call.title, options: [] }] }];
}
