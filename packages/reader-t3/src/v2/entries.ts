import {
  type Draft,
  type DraftCall,
  defined,
  isoTime,
  notice,
  type Position,
  type Scan,
  type Step,
} from '@turntail/core/provider';
import { flag, loose, number, text, valued } from '@turntail/fields';
import * as z from 'zod/mini';
import { Answers, Attachments, anything, payloadOf, Questions, readPlan, readQuestions, Steps } from '../fields.ts';
import type { Thread } from '../layout.ts';
import { Output, readOutput, refineOutcome } from '../outputs.ts';
import { readPrompt } from '../prompts.ts';
import { callEntry, type Item, replyEntry, timeline } from '../timeline.ts';
import { outcomeOf, questionCall, startCall } from '../tools.ts';
import { items, segmentsOf } from './queries.ts';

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
  changes: loose(z.array(z.object({ path: z.string() }))),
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
    defined({ fileName, diffStr, oldStr, newStr, changes }),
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

/** SQLite orders a blob after every text. */
const AFTER_EVERY_ID = new Uint8Array(1);

/** A thread's items as entries, newest first. */
export function walk({ id, database, settings }: Thread, scan: Scan, from?: Position): AsyncIterable<Step> {
  const selection = {
    types: settings.reasoning ? [...TYPES, 'reasoning'] : TYPES,
    bare: scan.wants === 'text' ? Object.keys(INPUTS) : undefined,
  };

  return timeline<Item>(database, scan, from, function* (snapshot, last) {
    const at = (last ?? from)?.at ?? Infinity;
    for (const segment of segmentsOf(snapshot, id, last ? undefined : scan)) {
      for (const row of items(snapshot, segment, selection, at, last?.id ?? AFTER_EVERY_ID)) {
        scan.observe?.({ type: row.type, version: 'v2' });
        const header = Header.safeParse(row).data;
        const payload = payloadOf(Payload, header && row, scan);
        if (!header || !payload || isUnsent(header, payload)) continue;
        const timestamp = isoTime(payload.startedAt);
        const turnState = header.runStatus && (TURN_STATES.get(header.runStatus) ?? 'running');
        const entry = entryOf({ ...header, timestamp }, payload);
        yield { id: header.id, at: header.at, timestamp, isSettled: true, turn: header.run, turnState, entry };
      }
    }
  });
}

/** A queued prompt is not part of the conversation until its run starts. */
const isUnsent = ({ runStatus }: Header, { inputIntent }: Payload): boolean =>
  inputIntent === 'queued_turn' && (runStatus === 'queued' || runStatus === 'cancelled');

function entryOf(header: Header, payload: Payload): Draft | undefined {
  const { id, type, timestamp, parent } = header;
  const { text = '', createdBy, attachments } = payload;
  switch (type) {
    case 'user_message':
      return createdBy === 'user' ? { id, role: 'user', timestamp, ...readPrompt(text, attachments) } : undefined;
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
  const edited = (payload.changes?.length ? payload.changes : [{ path: payload.fileName }]).flatMap(
    ({ path }) => path ?? [],
  );
  const call = startCall(id, payload.toolName ?? type, INPUTS[type]?.(payload), type);
  return {
    ...call,
    ...result,
    status: call.proposal && outcome === 'ok' ? 'pending' : refineOutcome(outcome, result.output),
    plan: readPlan(payload.steps) ?? call.plan,
    subagent: payload.childThreadId,
    paths: edited.length ? edited.map((path) => ({ path, use: 'edit' })) : undefined,
  };
}
