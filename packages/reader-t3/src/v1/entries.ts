import {
  type Draft,
  type DraftCall,
  errorReason,
  isoTime,
  notice,
  type Position,
  type Scan,
  type Step,
} from '@turntail/core/provider';
import { loose, text } from '@turntail/fields';
import type { Row, Snapshot } from '@turntail/sqlite';
import * as z from 'zod/mini';
import { readAttachments } from '../attachments.ts';
import { Answers, Attachments, parse, payloadOf, Questions, readQuestions } from '../fields.ts';
import type { Thread } from '../layout.ts';
import { typedIn } from '../prompts.ts';
import { callEntry, type Item, replyEntry, timeline } from '../timeline.ts';
import { questionCall, startCall } from '../tools.ts';
import { callOf, ToolPayload } from './calls.ts';
import { Label, shownCalls } from './pairing.ts';
import {
  ACTIVITIES,
  BARE_CALL,
  bodyOf,
  errorAfter,
  FAILED_START,
  hasRecent,
  headers,
  MESSAGES,
  PROPOSALS,
} from './queries.ts';

const Header = z.object({
  id: z.string(),
  kind: z.string(),
  time: z.string(),
  rank: z.number(),
  place: z.number(),
  label: text,
  turn: text,
  turnState: text,
});
const FailedStart = z.object({ detail: text });
const Request = z.object({ requestId: text, questions: loose(Questions), answers: loose(Answers) });

/** A question and a plan also have rows of their own, which hold the answer and the text. */
const SHOWN_FROM_OWN_ROWS = new Set(['AskUserQuestion', 'ExitPlanMode']);

type Header = z.infer<typeof Header> & { timestamp?: string };

/** A thread's messages and activities as entries, newest first. */
export function walk(thread: Thread, scan: Scan, from?: Position): AsyncIterable<Step> {
  const activities = activityReader(thread, scan);

  return timeline<Item & { row: Row }>(thread.database, scan, from, function* (snapshot, last) {
    let newerTurn = last?.turn;
    for (const row of headers(snapshot, thread.id, thread.settings.bounds.recordBytes, from?.at, last?.row)) {
      scan.observe?.({ type: row.kind, version: 'v1' });
      const parsed = Header.safeParse(row).data;
      if (!parsed) {
        scan.note('malformed_record');
        continue;
      }
      const header = { ...parsed, timestamp: isoTime(parsed.time) };
      // Times are compared as text, so only one in the usual spelling can be resumed from.
      const at = header.timestamp === header.time ? Date.parse(header.time) : Number.NaN;
      const isSettled = activities.enter(header.turn);
      const entry = header.rank === 0 ? messageOf(snapshot, header, thread) : activities.read(snapshot, header);
      // Only a prompt whose turn ended with no other row has a state and no turn.
      const turn = header.turn ?? (header.turnState && header.id);
      const { time, id: prompt, turnState } = header;
      const isFailure = turnState === 'error' && turn !== newerTurn;
      const error = isFailure
        ? errorAfter(snapshot, { thread: thread.id, time, turn: header.turn, prompt })
        : undefined;
      newerTurn = turn;
      yield { ...header, turn, row, at, isSettled, reason: errorReason(error), entry };
    }
  });
}

function messageOf(snapshot: Snapshot, header: Header, thread: Thread): Draft | undefined {
  const { id, kind: role, place, timestamp } = header;
  if (role !== 'user' && role !== 'assistant' && !(role === 'reasoning' && thread.settings.reasoning)) return undefined;
  const columns = ['text', 'attachments_json'].filter((name) => snapshot.columns(MESSAGES).has(name));
  const { text, attachments_json } = bodyOf(snapshot, MESSAGES, place, ...columns) ?? {};
  if (typeof text !== 'string') return undefined;
  if (role !== 'user') return replyEntry(header, text, role === 'reasoning');
  const attached = readAttachments(thread, parse(Attachments, attachments_json ?? null));
  return { id, role, timestamp, text: typedIn(text), ...attached };
}

/** A proposed plan, which is pending until the person has it implemented, in this thread or another. */
function proposalOf(snapshot: Snapshot, { id, place }: Header, isTextOnly: boolean): DraftCall | undefined {
  const wanted = isTextOnly ? 'substr(plan_markdown, 1, 0)' : 'plan_markdown';
  const marks = ['implemented_at'].filter((name) => snapshot.columns(PROPOSALS).has(name));
  const { plan_markdown: markdown, implemented_at } =
    bodyOf(snapshot, PROPOSALS, place, ['plan_markdown', wanted], ...marks) ?? {};
  if (typeof markdown !== 'string') return undefined;
  return { ...startCall(id, 'proposed_plan', { markdown }), status: implemented_at ? 'ok' : 'pending' };
}

/** Reads activities, newest first, and holds what they say about older ones of their turn. */
function activityReader({ id: thread }: Thread, scan: Scan) {
  const shown = shownCalls();
  const answers = new Map<string | undefined, z.infer<typeof Answers> | undefined>();
  /** The calls whose denial was written after their completion. */
  const denied = new Set<string | undefined>();
  let currentTurn: string | undefined;
  const isTextOnly = scan.wants === 'text';

  const payload = <T>(schema: z.ZodMiniType<T>, snapshot: Snapshot, { place }: Header, json = 'payload_json') =>
    payloadOf(schema, bodyOf(snapshot, ACTIVITIES, place, ['payload_json', json]), scan);

  /** Whether a row is the last state of its call. */
  function isLast(kind: string, label: Label, follows: (kind: string) => boolean): boolean {
    if (kind === 'tool.started') return !shown.takeStart(label);
    // An update that nothing ties to its completion would show the call twice.
    if (kind === 'tool.updated') return (label.id ?? label.toolName) !== undefined && !shown.has(label);
    if (kind === 'tool.completed' || label.id === undefined) return true;
    if (shown.has(label)) return false;
    if (follows('tool.completed')) denied.add(label.id);
    return !denied.has(label.id);
  }

  function toolOf(snapshot: Snapshot, header: Header): DraftCall | undefined {
    const { kind, time } = header;
    const label = parse(Label, header.label ?? '{}') ?? {};
    const { id } = label;
    const follows = (earlier: string) => id !== undefined && hasRecent(snapshot, { thread, time, kind: earlier, id });
    if (label.subagent !== undefined || !isLast(kind, label, follows)) return undefined;
    if (kind !== 'tool.started' && (id ?? label.itemType) !== undefined) shown.add(label);

    const tool = payload(ToolPayload, snapshot, header, isTextOnly ? BARE_CALL : undefined);
    const call = tool && callOf(id ?? header.id, tool, kind === 'tool.completed');
    const isDenied = denied.delete(id) || kind === 'tool.denied' || (call?.status !== 'ok' && follows('tool.denied'));
    if (!call || SHOWN_FROM_OWN_ROWS.has(call.name)) return undefined;
    return isDenied ? { ...call, status: 'denied' } : call;
  }

  function callIn(snapshot: Snapshot, header: Header): DraftCall | undefined {
    if (header.kind.startsWith('tool.')) return toolOf(snapshot, header);
    if (header.kind === 'proposal') return proposalOf(snapshot, header, isTextOnly);
    const request = payload(Request, snapshot, header);
    if (!request) return undefined;
    if (header.kind === 'user-input.resolved') return void answers.set(request.requestId, request.answers);
    const call = questionCall(header.id, readQuestions(request.questions, answers.get(request.requestId)));
    return answers.delete(request.requestId) ? { ...call, status: 'ok' } : call;
  }

  return {
    /** Moves on to a row of this turn, and says whether nothing is held for it or an older one. */
    enter(turn: string | undefined): boolean {
      if (turn !== undefined && currentTurn !== undefined && turn !== currentTurn) {
        for (const held of [shown, answers, denied]) held.clear();
      }
      currentTurn = turn ?? currentTurn;
      return shown.isSettled() && answers.size + denied.size === 0;
    },
    read(snapshot: Snapshot, header: Header): Draft | undefined {
      if (header.kind === FAILED_START) {
        const reason = errorReason(payload(FailedStart, snapshot, header)?.detail);
        return { ...notice('error', header.id, header.timestamp), reason };
      }
      if (header.kind === 'context-compaction') return notice('compaction', header.id, header.timestamp);
      const call = callIn(snapshot, header);
      return call && callEntry(header, call);
    },
  };
}
