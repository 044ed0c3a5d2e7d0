// A session as a document. Every string from a store goes through one of the functions of quoting.ts.
import type { AssistantEntry, Entry, FileChange, Image, PlanItem, Question, Session, ToolCall } from '@turntail/core';
import type { Content } from './content.ts';
import { code, escaped, fenced, prose } from './quoting.ts';

const PLAN_WORDS: Record<PlanItem['status'], string> = {
  pending: '[ ]',
  active: '[ ] (in progress)',
  done: '[x]',
  dropped: '[ ] (dropped)',
};

const OPERATION_WORDS: Record<FileChange['op'], string> = {
  add: 'Add',
  update: 'Update',
  delete: 'Delete',
  move: 'Move',
};

/** Blocks of Markdown, some of which may be absent. */
type Blocks = (string | false | undefined)[];

/** A session as Markdown: a heading for each change of speaker, and below it what they said and did. */
export async function* toMarkdown(session: Session, content: Content): AsyncGenerator<string> {
  yield `${heading(session)}\n`;
  let speaker: Entry['role'] | undefined;
  for await (const entry of content) {
    const blocks = [...bodyOf(entry), leftOut(entry.omitted)].filter(Boolean);
    if (!blocks.length) continue;
    if (entry.role === 'user') blocks.unshift('## User');
    if (entry.role === 'assistant' && speaker !== 'assistant') blocks.unshift('## Assistant');
    speaker = entry.role;
    yield `\n${blocks.join('\n\n')}\n`;
  }
  const skipped = content.diagnostics?.map(({ code: what, count }) => `${code(what)} ×${count}`);
  if (skipped) yield `\n*Parts of the store could not be read:* ${skipped.join(', ')}\n`;
}

function heading({ title, provider, id, cwd, createdAt, updatedAt }: Session): string {
  const facts = { Agent: provider, Session: id, Directory: cwd, Started: createdAt, Updated: updatedAt };
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? [`- ${name}: ${code(value)}`] : []));
  return [`# ${escaped(title ?? 'Untitled session')}`, '', ...lines].join('\n');
}

function bodyOf(entry: Entry): Blocks {
  if (entry.role === 'assistant') return response(entry);
  const { text } = entry;
  const output = outputOf(entry.output);
  if (entry.role === 'user') return [text.trim() && prose(text), imagesOf(entry.images), ...output];
  if (entry.kind !== 'command') return [`*${escaped(text)}*${entry.reason ? ` (${escaped(entry.reason)})` : ''}`];
  return [...(text.includes('\n') ? ['*Command:*', fenced(text)] : [`*Command:* ${code(text)}`]), ...output];
}

const response = ({ reasoning, text, tools }: AssistantEntry): Blocks => [
  ...(reasoning ? ['*Reasoning:*', prose(reasoning)] : []),
  text.trim() && prose(text),
  ...tools.flatMap(callOf),
];

function callOf(call: ToolCall): Blocks {
  const { name, kind, title, input, changes = [], questions, plan, subagent } = call;
  const planned = plan?.map((item) => `- ${PLAN_WORDS[item.status]} ${escaped(item.text)}`);
  // An edit's input only restates its diffs.
  const isShownByDiffs = kind === 'edit' && changes.some(({ diff }) => diff);
  return [
    `### ${escaped(name)}${title === name ? '' : ` ${code(title)}`}${outcomeOf(call)}`,
    (questions?.map(questionOf) ?? planned)?.join('\n') || (!isShownByDiffs && inputOf(input, title)),
    ...changes.flatMap(changeOf),
    ...outputOf(call.output),
    imagesOf(call.images),
    subagent && `Subagent: ${code(subagent)}`,
    leftOut(call.omitted),
  ];
}

/** How a call ended, as in ` (error, exit code 2, 1.5 s)`, or nothing if there is nothing to say. */
function outcomeOf({ status, exitCode, durationMs }: ToolCall): string {
  const facts = [
    status !== 'ok' && status !== 'unknown' && status,
    exitCode !== undefined && `exit code ${exitCode}`,
    durationMs !== undefined && `${durationMs / 1000} s`,
  ].filter(Boolean);
  return facts.length > 0 ? ` (${facts.join(', ')})` : '';
}

function questionOf({ question, options, descriptions, answer }: Question): string {
  const described = options.map((option, index) => [option, descriptions?.[index]].filter(Boolean).join(': '));
  return [
    `- Question: ${escaped(question)}`,
    ...described.map((option) => `  - Option: ${escaped(option)}`),
    ...(answer === undefined ? [] : [`  - Answer: ${escaped(answer)}`]),
  ].join('\n');
}

function changeOf({ path, op, to, diff, added, removed, omitted }: FileChange): Blocks {
  const counts = added || removed ? ` (+${added ?? 0} -${removed ?? 0})` : '';
  return [
    `${OPERATION_WORDS[op]} ${code(path)}${to ? ` to ${code(to)}` : ''}${counts}`,
    diff && fenced(diff, 'diff'),
    leftOut(omitted),
  ];
}

const outputOf = (output: string | undefined): Blocks => (output?.trim() ? ['Output:', fenced(output)] : []);

const imagesOf = (images: Image[] | undefined) =>
  images && `*Images:* ${images.map(({ mediaType, bytes }) => `${code(mediaType)} of ${bytes} bytes`).join(', ')}`;

/** A call's input as a code block, or undefined if the title already shows all of it. */
function inputOf(input: ToolCall['input'], title: string): string | undefined {
  const values = typeof input === 'object' ? Object.values(input ?? {}) : [input];
  if (values.every((value) => value === title)) return undefined;
  return typeof input === 'string' ? fenced(input) : fenced(JSON.stringify(input, null, 2), 'json');
}

const leftOut = (omitted: string[] | undefined) => omitted && `*Left out or cut short: ${omitted.join(', ')}.*`;
