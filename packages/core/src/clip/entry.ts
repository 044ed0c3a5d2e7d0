// The last step of every export. Entries are rebuilt here field by field, so nothing else on a draft has a way out.
import { digest } from '../encoding/digest.ts';
import { defined } from '../encoding/json.ts';
import { isoTime } from '../encoding/time.ts';
import { type Bounds, MAX_JSON_DEPTH } from '../model/bounds.ts';
import type { Entry, Image, PlanItem, Question, ToolCall } from '../model/entry.ts';
import { cleanUsage } from '../model/usage.ts';
import type { Draft, DraftCall } from '../provider/draft.ts';
import { changesOf, clipChanges } from './changes.ts';
import { clipJson } from './json.ts';
import { clipText, fitsJson, jsonBytes, largest, oneLine } from './text.ts';

const NAME_BYTES = 128;
const TITLE_BYTES = 200;

/** How much of each kind of content an entry may have. */
interface Room {
  output: number;
  input: number;
  diff: number;
  /** The length of a call's list of changes, and of a list of images. */
  items: number;
  reasoning: number;
  tools: number;
  text: number;
  /** 1 while the model's name and the usage still fit. */
  details: number;
}

const GIVE_UP_ORDER = ['output', 'input', 'diff', 'items', 'reasoning', 'tools', 'text', 'details'] as const;

/** An id as it is, unless it is too long or odd to pass around: then a stand-in that is just as stable. */
export const clipId = (id: string): string => (/^[!#-[\]-~]{1,80}$/.test(id) ? id : `~${digest(id)}`);

/** An entry within the bounds, with every omission marked. */
export function clipEntry(draft: Draft, bounds: Bounds): Entry {
  const room: Room = {
    output: bounds.toolOutputBytes,
    input: bounds.toolInputBytes,
    diff: bounds.diffBytes,
    items: bounds.blocksPerEntry,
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

const ALL: Room = {
  output: Infinity,
  input: Infinity,
  diff: Infinity,
  items: Infinity,
  reasoning: Infinity,
  tools: Infinity,
  text: Infinity,
  details: 1,
};

/** An entry with nothing clipped, and with the outputs that its agent spilled to files. */
export function wholeEntry(draft: Draft): Entry {
  return build(
    draft.role === 'assistant' ? { ...draft, tools: draft.tools.map(withWholeOutput) } : draft,
    ALL,
    MAX_JSON_DEPTH,
  );
}

/** A call with the output that its agent spilled to a file, if that file is still there. */
export function withWholeOutput(call: DraftCall): DraftCall {
  const output = call.readOutput?.();
  return output === undefined ? call : { ...call, output, omitted: call.omitted?.filter((mark) => mark !== 'output') };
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
  if (draft.role === 'user') {
    const [images, output] = [buildImages(draft.images, room, omitted), buildOutput(draft.output, room, omitted)];
    return defined({ id, role: 'user', timestamp, text, images, output, omitted: listOf(omitted), endsTurn });
  }
  if (draft.role === 'notice') {
    const { kind, reason } = draft;
    const output = buildOutput(draft.output, room, omitted);
    return defined({ id, role: 'notice', kind, timestamp, text, reason, output, omitted: listOf(omitted), endsTurn });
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

function buildCall(call: DraftCall, room: Room, depth: number): ToolCall {
  const omitted = new Set(call.omitted);
  const input = clipJson(call.input, Math.max(room.input, 'null'.length), depth);
  const output = buildOutput(call.output, room, omitted);
  const images = buildImages(call.images, room, omitted);
  const changes = changesOf(call) ?? [];
  if (changes.length > room.items) omitted.add('changes');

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
    exitCode: Number.isSafeInteger(call.exitCode) ? Number(call.exitCode) + 0 : undefined,
    durationMs: isDuration(call.durationMs) ? Math.round(call.durationMs) + 0 : undefined,
    changes: changes.length > 0 ? clipChanges(changes.slice(0, room.items), room.diff) : undefined,
    images,
    questions,
    plan,
    proposal: call.proposal,
    server: call.server && clipText(call.server, NAME_BYTES),
    subagent: call.subagent && clipText(call.subagent, 2 * NAME_BYTES),
    parent: call.parent && clipId(call.parent),
  });
}

const isDuration = (ms: number | undefined): ms is number => ms !== undefined && ms >= 0 && ms < Infinity;

function buildOutput(
  whole: string | undefined,
  room: Room,
  omitted: { add(mark: 'output'): void },
): string | undefined {
  const output = whole === undefined ? undefined : clipText(whole, room.output);
  if (output?.length !== whole?.length) omitted.add('output');
  return output;
}

function buildImages(all: Image[] = [], room: Room, omitted: { add(mark: 'image'): void }): Image[] | undefined {
  if (all.length > room.items) omitted.add('image');
  const images = all
    .slice(0, room.items)
    .map(({ mediaType, bytes }) => ({ mediaType: cleanMediaType(mediaType), bytes }));
  return images.length > 0 ? images : undefined;
}

/** A media type that is safe in a header. A store can hold any text in its place. */
export const cleanMediaType = (mediaType: string): string =>
  /^image\/[\w.+-]{1,64}$/i.test(mediaType) ? mediaType.toLowerCase() : 'application/octet-stream';

const wellFormed = (text: string): string => text.toWellFormed();

const buildQuestion = ({ question, options, descriptions, answer, chosen }: Question): Question =>
  defined({
    question: wellFormed(question),
    options: options.map(wellFormed),
    descriptions: descriptions?.map(wellFormed),
    answer,
    chosen: chosen?.map(wellFormed),
  });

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
