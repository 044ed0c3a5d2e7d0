import type { Diagnostic } from '@turntail/core';
import { type OpenSession, pause } from '@turntail/core/internal';
import { type Draft, type DraftCall, isEntry, isoTime } from '@turntail/core/provider';
import { type Effect, effectOf } from './calls.ts';
import { readInput } from './input.ts';
import type { Mark, Trace, TraceEvent } from './model.ts';
import { type Project, projectOf } from './project.ts';
import { type Span, widen } from './span.ts';
import { targetFinder } from './targets.ts';
import { totalsOf } from './totals.ts';

/** A session's own trace, and the ids of its subagents' sessions. */
export interface BuiltTrace {
  trace: Trace;
  /** The id of each call that launched a subagent, with that subagent's session if the store has one. */
  launches: [call: string, subagent: string | null][];
  diagnostics: Diagnostic[];
}

const NOTE_LENGTH = 2000;
const VERB_LENGTH = 96;
const NAME_LENGTH = 128;

/** Builds the trace of a session in one walk. No tool's output is kept once it has been examined. */
export async function buildTrace(
  session: OpenSession,
  root: string | undefined,
  signal?: AbortSignal,
): Promise<BuiltTrace> {
  const { provider, id, title, cwd } = await session.describe({ signal });
  const project = projectOf(cwd, root);
  const toEvent = eventMaker(project);
  // The walk is newest first, so until the end a mark's `seq` counts the events after it.
  const events: TraceEvent[] = [];
  const marks: Mark[] = [];
  const launches: BuiltTrace['launches'] = [];
  const span: Span = {};
  let model: string | undefined;

  const walk = session.walk({ signal });
  for await (const entry of walk) {
    if (!isEntry(entry)) continue;
    widen(span, entry.timestamp);
    if (entry.role === 'user') {
      marks.push({ seq: events.length, type: 'user-message', note: cut(entry.text.trim(), NOTE_LENGTH, '…') });
    } else if (entry.role === 'notice') {
      if (entry.kind === 'compaction') marks.push({ seq: events.length, type: 'compaction' });
    } else {
      model ??= entry.model && cut(entry.model, NAME_LENGTH);
      for (const call of entry.tools.toReversed()) {
        if (hasEnded(call)) events.push(toEvent(call, entry));
        if (isLaunch(call)) {
          marks.push({ seq: events.length, type: 'subagent', note: cut(call.name, NAME_LENGTH) });
          launches.push([shownId(session, call), call.subagent ?? null]);
        }
        await pause(signal);
      }
    }
  }

  for (const [seq, event] of events.reverse().entries()) event.seq = seq;
  for (const mark of marks.reverse()) mark.seq = events.length - mark.seq;
  const about = { id, harness: provider, model, title, cwd: project.base, ...span, eventCount: events.length };
  const stats = totalsOf(events, marks);
  return { trace: { version: 1, session: about, events, marks, stats }, launches, diagnostics: walk.diagnostics };
}

function eventMaker(project: Project) {
  const findTargets = targetFinder(project);

  return (call: DraftCall, { timestamp, tools }: Extract<Draft, { role: 'assistant' }>): TraceEvent => {
    // The calls that a script made are events of their own, so the script must not count their files again.
    const isScript = call.kind === 'execute' && tools.some(({ parent }) => parent === call.id);
    const { action, mentions }: Effect = isScript ? { action: 'exec', mentions: [] } : effectOf(call, project);
    const { targets, outside } = findTargets(call.status === 'denied' ? [] : mentions);
    const isError = call.status === 'error' || call.status === 'denied';
    const input = readInput(call.input);
    const verb = cut(input.texts('command').join(' ') || input.text('description') || call.name, VERB_LENGTH);
    // V8 keeps a whole output in memory for as long as a path sliced from it lives, so the event is cloned.
    return structuredClone({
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
    });
  };
}

const hasEnded = ({ status }: DraftCall): boolean => status !== 'pending' && status !== 'interrupted';

/** Whether a call started a subagent. A call that only waits for one has the same kind, but its input has no task. */
function isLaunch(call: DraftCall): boolean {
  if (call.kind !== 'agent' || call.status === 'denied') return false;
  return call.subagent !== undefined || (hasEnded(call) && readInput(call.input).has('task'));
}

/** A call's id as a page shows it, which is how a host knows it. A page replaces an id that is too long or malformed. */
function shownId(session: OpenSession, call: DraftCall): string {
  const tools = [{ ...call, input: null, output: undefined }];
  const entry = session.present({ id: 'launch', role: 'assistant', text: '', tools }, 'full');
  return (entry?.role === 'assistant' && entry.tools[0]?.id) || call.id;
}

/** Shortens a text to at most `length` code points, including the ending. */
function cut(text: string, length: number, ending = '...'): string {
  const points = Array.from(text.slice(0, 2 * length + 1).toWellFormed());
  return (points.length > length ? [...points.slice(0, length - ending.length), ending] : points).join('');
}
