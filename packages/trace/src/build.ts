import { pause } from '@turntail/core/internal';
import { clipId, type Draft, type DraftCall, type DraftResponse, isoTime } from '@turntail/core/provider';
import { type Effect, effectOf } from './calls.ts';
import { readInput } from './input.ts';
import type { EventCall, Mark, TraceEvent } from './model.ts';
import type { Project } from './project.ts';
import { joinSpans, type Span, spanAt } from './span.ts';
import type { Summarizer } from './stretches.ts';
import { targetFinder } from './targets.ts';

/** The trace of some consecutive entries. Each `seq` counts from the first of them. */
export interface TracePart extends Span {
  events: TraceEvent[];
  /** One for each event. */
  calls: EventCall[];
  marks: Mark[];
  /** The id of each call that launched a subagent, with that subagent's session if the store has one. */
  launches: [call: string, subagent: string | null][];
  model?: string;
}

const NOTE_LENGTH = 2000;
const VERB_LENGTH = 96;
const NAME_LENGTH = 128;

/** Turns entries into parts of a trace. */
export function tracer(project: Project): Summarizer<TracePart> {
  const toEvent = eventMaker(project);

  async function ofEntry(entry: Draft): Promise<TracePart> {
    const part: TracePart = { events: [], calls: [], marks: [], launches: [], ...spanAt(entry.timestamp) };
    const { events, calls, marks, launches } = part;
    if (entry.role === 'user') {
      marks.push({ seq: 0, type: 'user-message', note: cut(entry.text.trim(), NOTE_LENGTH, '…') });
    } else if (entry.role === 'notice') {
      if (entry.kind === 'compaction') marks.push({ seq: 0, type: 'compaction' });
    } else {
      part.model = entry.model && cut(entry.model, NAME_LENGTH);
      for (const call of entry.tools) {
        if (isLaunch(call)) {
          marks.push({ seq: events.length, type: 'subagent', note: cut(call.name, NAME_LENGTH) });
          launches.push([clipId(call.id), call.subagent ?? null]);
        }
        if (!hasEnded(call)) continue;
        events.push(toEvent(call, entry));
        calls.push({ entry: entry.id, call: clipId(call.id) });
        await pause();
      }
    }
    return part;
  }

  return { ofEntry, join };
}

function join(parts: TracePart[]): TracePart {
  let seq = 0;
  for (const { events, marks } of parts) {
    for (const mark of marks) mark.seq += seq;
    for (const event of events) event.seq = seq++;
  }
  return {
    events: parts.flatMap(({ events }) => events),
    calls: parts.flatMap(({ calls }) => calls),
    marks: parts.flatMap(({ marks }) => marks),
    launches: parts.flatMap(({ launches }) => launches),
    model: parts.findLast(({ model }) => model)?.model,
    ...joinSpans(parts),
  };
}

function eventMaker(project: Project) {
  const findTargets = targetFinder(project);

  return (call: DraftCall, { timestamp, tools }: DraftResponse): TraceEvent => {
    // The calls that a script made are events of their own, so the script must not count their files again.
    const isScript = call.kind === 'execute' && tools.some(({ parent }) => parent === call.id);
    const { action, mentions }: Effect = isScript ? { action: 'exec', mentions: [] } : effectOf(call, project);
    const { targets, outside } = findTargets(call.status === 'denied' ? [] : mentions);
    const isError = call.status === 'error' || call.status === 'denied';
    const input = readInput(call.input);
    const verb = cut(input.texts('command').join(' ') || input.text('description') || call.name, VERB_LENGTH);
    return {
      seq: 0,
      ts: isoTime(timestamp),
      tool: cut(call.name, NAME_LENGTH),
      action,
      targets,
      outside: outside.length ? outside : undefined,
      resultBytes: Buffer.byteLength(call.output ?? ''),
      isError,
      outcomeKnown: call.status === 'unknown' ? undefined : true,
      summary: `${verb} -> ${targets.length} targets, ${outside.length} outside${isError ? ' error' : ''}`,
    };
  };
}

const hasEnded = ({ status }: DraftCall): boolean => status !== 'pending' && status !== 'interrupted';

/** Whether a call started a subagent. A call that only waits for one has the same kind, but its input has no task. */
function isLaunch(call: DraftCall): boolean {
  if (call.kind !== 'agent' || call.status === 'denied') return false;
  return call.subagent !== undefined || (hasEnded(call) && readInput(call.input).has('task'));
}

/** Shortens a text to at most `length` code points, including the ending. */
function cut(text: string, length: number, ending = '...'): string {
  const points = Array.from(text.slice(0, 2 * length + 1).toWellFormed());
  return (points.length > length ? [...points.slice(0, length - ending.length), ending] : points).join('');
}
