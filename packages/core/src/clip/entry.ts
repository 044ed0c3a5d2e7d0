// The last step of every export. Entries are rebuilt here field by field, so nothing else on a draft has a way out.
import { digest } from '../encoding/digest.ts';
import { defined } from '../encoding/json.ts';
import { isoTime } from '../encoding/time.ts';
import type { Bounds } from '../model/bounds.ts';
import type { Entry, PlanItem, Question, ToolCall } from '../model/entry.ts';
import { cleanUsage } from '../model/usage.ts';
import type { Draft } from '../provider/contract.ts';
import { clipJson } from './json.ts';
import { clipText, fitsJson, jsonBytes, largest, oneLine } from './text.ts';

const NAME_BYTES = 128;
const TITLE_BYTES = 200;

/** How much of each kind of content an entry may have. */
interface Room {
  output: number;
  input: number;
  reasoning: number;
  tools: number;
  text: number;
  /** 1 while the model's name and the usage still fit. */
  details: number;
}

const GIVE_UP_ORDER = ['output', 'input', 'reasoning', 'tools', 'text', 'details'] as const;

/** An id as it is, unless it is too long or odd to pass around: then a stand-in that is just as stable. */
export const clipId = (id: string): string => (/^[!#-[\]-~]{1,80}$/.test(id) ? id : `~${digest(id)}`);

/** An entry within the bounds, with every omission marked. */
export function clipEntry(draft: Draft, bounds: Bounds): Entry {
  const room: Room = {
    output: bounds.toolOutputBytes,
    input: bounds.toolInputBytes,
    reasoning: bounds.textBytes,
    tools: bounds.toolsPerEntry,
    text: bounds.textBytes,
    details: 1,
  };
  let entry = build(draft, room, bounds.jsonDepth);
  for (const kind of GIVE_UP_ORDER) {
    if (fitsJson(entry, bounds.entryBytes)) break;
    const tooLarge = entry;
    const within = (size: number) => build(tooLarge, { ...room, [kind]: size }, bounds.jsonDepth);
    const fits = (size: number) => jsonBytes(within(size)) <= bounds.entryBytes;
    room[kind] = fits(0) ? largest(Math.min(room[kind], bounds.entryBytes), fits) : 0;
    entry = within(room[kind]);
  }
  return entry;
}

/** As many of a plan's first items as fit. */
export function clipPlan(plan: PlanItem[], bytes: number): PlanItem[] {
  return leading(plan, bytes, ({ text, status }) => ({ text: text.toWellFormed(), status }));
}

function build(draft: Draft, room: Room, depth: number): Entry {
  const omitted = new Set(draft.omitted);
  const text = clipText(draft.text, room.text);
  if (text.length < draft.text.length) omitted.add('text');
  const { id, endsTurn } = draft;
  const timestamp = isoTime(draft.timestamp);
  if (draft.role === 'user') return defined({ id, role: 'user', timestamp, text, omitted: listOf(omitted), endsTurn });
  if (draft.role === 'notice') {
    return defined({ id, role: 'notice', kind: draft.kind, timestamp, text, omitted: listOf(omitted), endsTurn });
  }

  const reasoning = clipText(draft.reasoning ?? '', room.reasoning);
  if (reasoning.length < (draft.reasoning?.length ?? 0)) omitted.add('reasoning');
  if (draft.tools.length > room.tools) omitted.add('tools');
  return defined({
    id,
    role: 'assistant',
    timestamp,
    text,
    tools: draft.tools.slice(0, room.tools).map((call) => buildCall(call, room, depth)),
    model: room.details && draft.model ? clipText(draft.model, NAME_BYTES) : undefined,
    usage: room.details ? cleanUsage(draft.usage) : undefined,
    reasoning: reasoning || undefined,
    provisional: draft.provisional,
    omitted: listOf(omitted),
    endsTurn,
  });
}

function buildCall(call: ToolCall, room: Room, depth: number): ToolCall {
  const omitted = new Set(call.omitted);
  const input = clipJson(call.input, Math.max(room.input, 'null'.length), depth);
  const output = call.output === undefined ? undefined : clipText(call.output, room.output);
  if (output?.length !== call.output?.length) omitted.add('output');

  // Questions and plans restate the input and answers restate the output, so each shares that bound and that mark.
  const questions = call.questions && leading(call.questions, room.input, buildQuestion);
  for (const question of questions ?? []) {
    if (question.answer === undefined) continue;
    const answer = clipText(question.answer, room.output);
    if (answer.length < question.answer.length) omitted.add('output');
    question.answer = answer;
  }
  const plan = call.plan && clipPlan(call.plan, room.input);
  if (input.clipped || questions?.length !== call.questions?.length || plan?.length !== call.plan?.length) {
    omitted.add('input');
  }

  return defined({
    id: clipId(call.id),
    name: clipText(call.name, NAME_BYTES),
    kind: call.kind,
    title: oneLine(call.title, TITLE_BYTES),
    status: call.status,
    input: input.value,
    output,
    omitted: listOf(omitted),
    questions,
    plan,
    proposal: call.proposal,
    server: call.server && clipText(call.server, NAME_BYTES),
    subagent: call.subagent && clipText(call.subagent, 2 * NAME_BYTES),
    parent: call.parent && clipId(call.parent),
  });
}

const buildQuestion = ({ question, options, answer }: Question): Question =>
  defined({ question: question.toWellFormed(), options: options.map((option) => option.toWellFormed()), answer });

/** Copies items from the start of a list until they no longer fit. Answers are bounded apart, so they do not count. */
function leading<T extends object>(items: T[], bytes: number, copy: (item: T) => T): T[] {
  const kept: T[] = [];
  let room = bytes - 1;
  for (const item of items) {
    const copied = copy(item);
    room -= jsonBytes({ ...copied, answer: undefined }) + 1;
    if (room < 0) break;
    kept.push(copied);
  }
  return kept;
}

const listOf = <T>(marks: Set<T>): T[] | undefined => (marks.size ? [...marks] : undefined);
