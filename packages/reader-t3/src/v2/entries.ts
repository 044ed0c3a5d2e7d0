import {
  type Draft,
  type DraftCall,
  defined,
  type Edit,
  errorReason,
  isoTime,
  notice,
  type Position,
  replaceEdit,
  type Scan,
  type Step,
} from '@turntail/core/provider';
import { flag, loose, number, text, valued } from '@turntail/fields';
import * as z from 'zod/mini';
import { readAttachments } from '../attachments.ts';
import { withDiff } from '../edits.ts';
import { Answers, Attachments, anything, payloadOf, Questions, readPlan, readQuestions, Steps } from '../fields.ts';
import type { Thread } from '../layout.ts';
import { Output, readOutput, refineOutcome } from '../outputs.ts';
import { typedIn } from '../prompts.ts';
import { callEntry, type Item, replyEntry, timeline } from '../timeline.ts';
import { outcomeOf, questionCall, startCall } from '../tools.ts';
import { failureOf, items, segmentsOf } from './queries.ts';

const Header = z.object({
  id: z.string(),
  at: z.number(),
  type: z.string(),
  status: text,
  parent: text,
  run: text,
  runStatus: text,
});

const Payload = z.object({
  startedAt: text,
  completedAt: text,
  text: valued(z.string()),
  createdBy: text,
  inputIntent: text,
  attachments: loose(Attachments),
  toolName: text,
  input: anything,
  output: loose(Output),
  exitCode: number,
  outputIndicatesFailure: flag,
  fileName: text,
  diffStr: text,
  oldStr: text,
  newStr: text,
  changes: loose(z.array(z.object({ path: z.string(), operation: text, oldPath: text }))),
  pattern: text,
  patterns: loose(z.array(z.string())),
  results: loose(z.array(z.object({ fileName: text, preview: text, title: text, url: text, snippet: text }))),
  prompt: text,
  result: text,
  childThreadId: text,
  questions: loose(Questions),
  answers: loose(Answers),
  questionAnswer: loose(z.object({ answers: Answers })),
  steps: loose(Steps),
  markdown: text,
});

type Header = z.infer<typeof Header> & { timestamp?: string };
type Payload = z.infer<typeof Payload>;

/** The types of item that are calls, and what each one's input is. */
const INPUTS: Record<string, (payload: Payload) => unknown> = {
  command_execution: ({ input }) => defined({ command: input }),
  dynamic_tool: ({ input }) => input,
  file_change: ({ fileName, diffStr, oldStr, newStr, changes }) =>
    defined({ fileName, diffStr, oldStr, newStr, changes: changes?.map(({ path }) => ({ path })) }),
  file_search: ({ pattern }) => defined({ pattern }),
  web_search: ({ patterns }) => defined({ query: patterns?.join(', ') }),
  subagent: ({ prompt }) => defined({ prompt }),
  todo_list: ({ steps }) => defined({ steps: readPlan(steps) }),
  proposed_plan: ({ markdown }) => defined({ markdown }),
};
const TYPES = ['user_message', 'assistant_message', 'compaction', 'user_input_request', ...Object.keys(INPUTS)];

const TURN_STATES = new Map([
  ['completed', 'completed'],
  ['rolled_back', 'completed'],
  ['failed', 'error'],
  ['interrupted', 'interrupted'],
  ['cancelled', 'interrupted'],
]);

/** The words that agents have for adding and deleting a file. */
const OPERATIONS = new Map<string | undefined, Edit['op']>([
  ['add', 'add'],
  ['create', 'add'],
  ['delete', 'delete'],
]);

/** SQLite orders a blob after every text. */
const AFTER_EVERY_ID = new Uint8Array(1);

/** A thread's items as entries, newest first. */
export function walk(thread: Thread, scan: Scan, from?: Position): AsyncIterable<Step> {
  const { id, database, settings } = thread;
  const selection = {
    types: settings.reasoning ? [...TYPES, 'reasoning'] : TYPES,
    bare: scan.wants === 'text' ? Object.keys(INPUTS) : undefined,
  };

  return timeline<Item>(database, scan, from, function* (snapshot, last) {
    const at = (last ?? from)?.at ?? Infinity;
    let newerRun = last?.turn;
    for (const segment of segmentsOf(snapshot, id, last ? undefined : scan)) {
      for (const row of items(snapshot, segment, selection, at, last?.id ?? AFTER_EVERY_ID)) {
        scan.observe?.({ type: row.type, version: 'v2' });
        const header = Header.safeParse(row).data;
        const payload = payloadOf(Payload, header && row, scan);
        if (!header || !payload || isUnsent(header, payload)) continue;
        const timestamp = isoTime(payload.startedAt);
        const turnState = header.runStatus && (TURN_STATES.get(header.runStatus) ?? 'running');
        const entry = entryOf(thread, { ...header, timestamp }, payload);
        const { run: turn } = header;
        const isFailure = turn && turnState === 'error' && turn !== newerRun;
        const reason = isFailure ? errorReason(...failureOf(snapshot, turn)) : undefined;
        newerRun = turn;
        yield { id: header.id, at: header.at, timestamp, isSettled: true, turn, turnState, reason, entry };
      }
    }
  });
}

/** A queued prompt is not part of the conversation until its run starts. */
const isUnsent = ({ runStatus }: Header, { inputIntent }: Payload): boolean =>
  inputIntent === 'queued_turn' && (runStatus === 'queued' || runStatus === 'cancelled');

function entryOf(thread: Thread, header: Header, payload: Payload): Draft | undefined {
  const { id, type, timestamp, parent } = header;
  const { text = '', createdBy, attachments } = payload;
  switch (type) {
    case 'user_message':
      if (createdBy !== 'user') return undefined;
      return { id, role: 'user', timestamp, text: typedIn(text), ...readAttachments(thread, attachments) };
    case 'assistant_message':
    case 'reasoning':
      return replyEntry(header, text, type === 'reasoning');
    case 'compaction':
      return notice('compaction', id, timestamp);
    default:
      // A proposed plan's status is that of its writing, so the timeline decides whether it still awaits approval.
      return callEntry(header, { ...callOf(header, payload), parent });
  }
}

function callOf({ id, type, status: stated }: Header, payload: Payload): DraftCall {
  const outcome = outcomeOf(stated, payload.exitCode || Number(payload.outputIndicatesFailure)) ?? 'pending';
  if (type === 'user_input_request') {
    const questions = readQuestions(payload.questions, payload.answers ?? payload.questionAnswer?.answers);
    return { ...questionCall(id, questions), status: outcome };
  }
  const found = payload.results?.map((hit) => Object.values(hit).filter(Boolean).join(' ')).join('\n');
  const result = readOutput(payload.output ?? payload.result ?? found);
  const edits = type === 'file_change' ? editsOf(payload) : undefined;
  const elapsed = Date.parse(payload.completedAt ?? '') - Date.parse(payload.startedAt ?? '');
  const call = startCall(id, payload.toolName ?? type, INPUTS[type]?.(payload), type);
  return {
    ...call,
    ...result,
    status: call.proposal && outcome === 'ok' ? 'pending' : refineOutcome(outcome, result.output),
    plan: readPlan(payload.steps) ?? call.plan,
    subagent: payload.childThreadId,
    exitCode: payload.exitCode,
    // An item that is first reported when it is over gets the same time for both.
    durationMs: (outcome === 'ok' || outcome === 'error') && elapsed > 0 ? elapsed : undefined,
    edits: edits ?? call.edits,
    paths: edits?.map(({ path, to = path }) => ({ path: to, use: 'edit' })),
  };
}

/** The edits of a `file_change`. It may list several files, and has the content only of the one that it is named after. */
function editsOf({ fileName, diffStr, oldStr, newStr, changes = [] }: Payload): Edit[] | undefined {
  const listed = changes.map(
    ({ path, operation, oldPath }): Edit =>
      oldPath ? { path: oldPath, op: 'move', to: path } : { path, op: OPERATIONS.get(operation) ?? 'update' },
  );
  if (!fileName) return listed.length > 0 ? listed : undefined;
  const named: Edit =
    newStr === undefined
      ? { path: fileName, op: 'update' }
      : replaceEdit(fileName, [{ before: oldStr ?? '', after: newStr }]);
  const withContent = (edit: Edit) =>
    (edit.to ?? edit.path) === fileName ? withDiff({ ...edit, hunks: named.hunks }, diffStr) : edit;
  return (listed.length > 0 ? listed : [named]).map(withContent);
}
