import type { Entry } from '../model/entry.ts';
import type { View } from '../model/page.ts';

/** An entry as a view shows it, or undefined if the view hides it. */
export function inView<T extends Entry>(entry: T, view: View): T | undefined {
  if (view === 'full' || entry.role !== 'assistant') return entry;
  const questions = entry.tools.filter((call) => call.kind === 'question');
  if (questions.length === entry.tools.length) return questions.length || entry.text.trim() ? entry : undefined;
  return questions.length ? { ...entry, tools: questions } : undefined;
}
