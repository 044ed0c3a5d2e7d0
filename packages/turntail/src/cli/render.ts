// Entries as lines of text. Every string from a store goes through `plain` on its way in.
import type { AssistantEntry, Entry, FileChange, PlanItem, Session, ToolCall } from '@turntail/core';
import { type Paint, plain, plainLine } from './terminal.ts';

const OUTPUT_LINES = 6;
const DIFF_LINES = 40;
const LINE_LENGTH = 200;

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

/** The start of a very long line, never cut inside a character. The terminal wraps what is left. */
function clipLine(line: string): string {
  if (line.length <= LINE_LENGTH) return line;
  const end = graphemes.segment(line.slice(0, LINE_LENGTH + 32)).containing(LINE_LENGTH - 1)?.index;
  return `${line.slice(0, end)}…`;
}

/** A length of time, in its two largest units. */
export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds}ms`;
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 1) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

const indented = (text: string, first: string, rest = ' '.repeat(first.length)): string[] =>
  plain(text)
    .trim()
    .split('\n')
    .map((line, index) => ((index ? rest : first) + line).trimEnd());

/** A session's title, and where it comes from. */
export function renderHeading(
  { title, provider, id, cwd }: Pick<Session, 'title' | 'provider' | 'id' | 'cwd'>,
  paint: Paint,
): string[] {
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
  const output = firstLines(entry.output, OUTPUT_LINES).map((line) => paint.dim(`  ${line}`.trimEnd()));
  if (entry.role === 'user') {
    return [...indented(entry.text, '> ', '> ').map((line) => paint.bold(paint.cyan(line))), ...output];
  }
  const text = entry.reason ? `${entry.text} (${entry.reason})` : entry.text;
  return [...indented(text, '— ').map(entry.kind === 'error' ? paint.red : paint.dim), ...output];
}

const renderResponse = ({ text, tools }: AssistantEntry, paint: Paint): string[] => [
  ...(text.trim() ? indented(text, '  ') : []),
  ...tools.flatMap((call) => renderCall(call, paint)),
];

/** A call, with the start of its diffs and of its output. */
export function renderCall(call: ToolCall, paint: Paint): string[] {
  const [mark, colour] = STATUS_MARKS[call.status];
  const title = call.title === call.name ? '' : ` ${plainLine(call.title)}`;
  const facts = [
    !['ok', 'unknown'].includes(call.status) && call.status,
    call.exitCode !== undefined && `exit code ${call.exitCode}`,
    call.durationMs !== undefined && duration(call.durationMs),
  ].filter(Boolean);
  const status = facts.length > 0 ? paint[colour](` (${facts.join(', ')})`) : '';
  const heading = `${call.parent ? '    ' : '  '}${paint[colour](mark)} ${paint.bold(plainLine(call.name))}${title}${status}`;
  const changes = call.changes?.flatMap((change) => renderChange(change, paint)) ?? [];
  return [heading, ...changes, ...detailsOf(call).map((line) => paint.dim(`      ${line}`.trimEnd()))];
}

function renderChange({ path, op, to, diff, added, removed, omitted }: FileChange, paint: Paint): string[] {
  const counts = added || removed ? ` (+${added ?? 0} -${removed ?? 0})` : '';
  const colourOf = (line: string) => (line[0] === '+' ? paint.green : line[0] === '-' ? paint.red : paint.dim);
  // A carriage return would start a line of its own, with no sign.
  const lines = firstLines(diff?.replace(/\r(?=\n)/g, '').replace(/[\r\u2028\u2029]/g, '\uFFFD'), DIFF_LINES);
  return [
    `      ${op} ${plainLine(path)}${to ? ` → ${plainLine(to)}` : ''}${counts}`,
    ...lines.map((line) => colourOf(line)(`      ${line}`.trimEnd())),
    ...(omitted ? [paint.dim('      [the diff is cut short]')] : []),
  ];
}

function detailsOf({ questions, plan, output, subagent }: ToolCall): string[] {
  if (questions?.length) {
    return questions.flatMap(({ question, options, answer }, index) => [
      ...(index ? [plainLine(question)] : []),
      plainLine(answer === undefined ? options.join(' | ') : `→ ${answer}`),
    ]);
  }
  if (plan?.length) return plan.map(({ status, text }) => `${PLAN_MARKS[status]} ${plainLine(text)}`);
  return [...firstLines(output, OUTPUT_LINES), ...(subagent ? [`subagent: ${plainLine(subagent)}`] : [])];
}

/** The start of a text as plain lines, and a count of the others. */
function firstLines(text: string | undefined, most: number): string[] {
  const lines = text?.trim() ? plain(text).trimEnd().split('\n') : [];
  return [
    ...lines.slice(0, most).map(clipLine),
    ...(lines.length > most ? [`… ${lines.length - most} more lines`] : []),
  ];
}
