// Entries as lines of text. Every string from a store goes through `plain` on its way in.
import type { AssistantEntry, Entry, PlanItem, Session, ToolCall } from '@turntail/core';
import { type Paint, plain, plainLine } from './terminal.ts';

const OUTPUT_LINES = 6;
const OUTPUT_COLUMNS = 200;

const STATUS_MARKS: Record<ToolCall['status'], [mark: string, colour: 'green' | 'red' | 'yellow' | 'dim']> = {
  pending: ['…', 'yellow'],
  ok: ['✓', 'green'],
  error: ['✗', 'red'],
  denied: ['✗', 'yellow'],
  interrupted: ['■', 'yellow'],
  unknown: ['·', 'dim'],
};

const PLAN_MARKS: Record<PlanItem['status'], string> = { pending: '[ ]', active: '[>]', done: '[x]', dropped: '[-]' };

const graphemes = new Intl.Segmenter();

/** A plain line cut to about so many columns, never inside a character. */
export function truncate(line: string, columns: number): string {
  if (line.length <= columns) return line;
  const end = graphemes.segment(line.slice(0, columns + 32)).containing(Math.max(0, columns - 1))?.index;
  return `${line.slice(0, end)}…`;
}

const indented = (text: string, first: string, rest = ' '.repeat(first.length)): string[] =>
  plain(text)
    .trim()
    .split('\n')
    .map((line, index) => ((index ? rest : first) + line).trimEnd());

/** A session's title, and where it comes from. */
export function renderHeading({ title, provider, id, cwd }: Session, paint: Paint): string[] {
  const facts = [provider, id, cwd].filter((fact) => fact !== undefined).map(plainLine);
  return [paint.bold(plainLine(title ?? 'Untitled session')), paint.dim(facts.join('  '))];
}

/** An entry, after a blank line. One with nothing to show has no lines. */
export function renderEntry(entry: Entry, paint: Paint): string[] {
  const omitted = entry.omitted ? [paint.dim(`  [${entry.omitted.join(', ')} not shown]`)] : [];
  const lines = [...renderBody(entry, paint), ...omitted];
  return lines.length ? ['', ...lines] : [];
}

function renderBody(entry: Entry, paint: Paint): string[] {
  if (entry.role === 'assistant') return renderResponse(entry, paint);
  if (entry.role === 'user') return indented(entry.text, '> ', '> ').map((line) => paint.bold(paint.cyan(line)));
  return indented(entry.text, '— ').map(entry.kind === 'error' ? paint.red : paint.dim);
}

const renderResponse = ({ text, tools }: AssistantEntry, paint: Paint): string[] => [
  ...(text.trim() ? indented(text, '  ') : []),
  ...tools.flatMap((call) => renderCall(call, paint)),
];

/** A call, with the start of its output. */
export function renderCall(call: ToolCall, paint: Paint): string[] {
  const [mark, colour] = STATUS_MARKS[call.status];
  const title = call.title === call.name ? '' : ` ${plainLine(call.title)}`;
  const status = ['ok', 'unknown'].includes(call.status) ? '' : paint[colour](` (${call.status})`);
  const heading = `${call.parent ? '    ' : '  '}${paint[colour](mark)} ${paint.bold(plainLine(call.name))}${title}${status}`;
  return [heading, ...detailsOf(call).map((line) => paint.dim(`      ${line}`.trimEnd()))];
}

function detailsOf({ questions, plan, output, subagent }: ToolCall): string[] {
  if (questions?.length) {
    return questions.flatMap(({ question, options, answer }, index) => [
      ...(index ? [plainLine(question)] : []),
      plainLine(answer === undefined ? options.join(' | ') : `→ ${answer}`),
    ]);
  }
  if (plan?.length) return plan.map(({ status, text }) => `${PLAN_MARKS[status]} ${plainLine(text)}`);
  const lines = output?.trim() ? plain(output).trimEnd().split('\n') : [];
  return [
    ...lines.slice(0, OUTPUT_LINES).map((line) => truncate(line, OUTPUT_COLUMNS)),
    ...(lines.length > OUTPUT_LINES ? [`… ${lines.length - OUTPUT_LINES} more lines`] : []),
    ...(subagent ? [`subagent: ${plainLine(subagent)}`] : []),
  ];
}
