// A session as a document. Every string from a store goes through one of the functions of quoting.ts.
import type { AssistantEntry, Entry, PlanItem, Session, ToolCall } from '@turntail/core';
import type { Content } from './content.ts';
import { code, escaped, fenced, prose } from './quoting.ts';

const PLAN_WORDS: Record<PlanItem['status'], string> = {
  pending: '[ ]',
  active: '[ ] (in progress)',
  done: '[x]',
  dropped: '[ ] (dropped)',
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
  if (entry.role === 'user') return [entry.text.trim() && prose(entry.text)];
  if (entry.kind !== 'command') return [`*${escaped(entry.text)}*`];
  return entry.text.includes('\n') ? ['*Command:*', fenced(entry.text)] : [`*Command:* ${code(entry.text)}`];
}

const response = ({ reasoning, text, tools }: AssistantEntry): Blocks => [
  ...(reasoning ? ['*Reasoning:*', prose(reasoning)] : []),
  text.trim() && prose(text),
  ...tools.flatMap(call),
];

function call({ name, title, status, input, output, questions, plan, subagent, omitted }: ToolCall): Blocks {
  const outcome = status === 'ok' || status === 'unknown' ? '' : ` (${status})`;
  const asked = questions?.map(({ question, options, answer }) =>
    [
      `- Question: ${escaped(question)}`,
      ...options.map((option) => `  - Option: ${escaped(option)}`),
      ...(answer === undefined ? [] : [`  - Answer: ${escaped(answer)}`]),
    ].join('\n'),
  );
  const planned = plan?.map((item) => `- ${PLAN_WORDS[item.status]} ${escaped(item.text)}`);
  return [
    `### ${escaped(name)}${title === name ? '' : ` ${code(title)}`}${outcome}`,
    (asked ?? planned)?.join('\n') || inputOf(input, title),
    ...(output?.trim() ? ['Output:', fenced(output)] : []),
    subagent && `Subagent: ${code(subagent)}`,
    leftOut(omitted),
  ];
}

/** A call's input as a code block, or undefined if the title already shows all of it. */
function inputOf(input: ToolCall['input'], title: string): string | undefined {
  const values = typeof input === 'object' ? Object.values(input ?? {}) : [input];
  if (values.every((value) => value === title)) return undefined;
  return typeof input === 'string' ? fenced(input) : fenced(JSON.stringify(input, null, 2), 'json');
}

const leftOut = (omitted: string[] | undefined) => omitted && `*Left out or cut short: ${omitted.join(', ')}.*`;
