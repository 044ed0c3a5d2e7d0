// What a task's rows mean. The rows from one request to the next are read together, since they refer to each other.
import type { PlanItem } from '@turntail/core';
import type { AnyJournal } from '@turntail/core/json';
import {
  type Approval,
  type DraftCall,
  type DraftPrompt,
  dataUrlImage,
  errorReason,
  imageFields,
  isoTime,
  notice,
  type Part,
  type Position,
  parseJson,
  planItem,
  type ResponsePart,
  type Scan,
} from '@turntail/core/provider';
import { fileAt } from './locate.ts';
import { type ClineRecord, Request, type Row, requestUsage } from './records.ts';
import { isCompaction, type Outcome, Outcomes, outcomesIn, taskCall } from './task-tools.ts';

const REQUEST = 'api_req_started';
const OUTPUTS = new Set(['command_output', 'mcp_server_response']);
const REPLIES = new Set([
  'text',
  'completion_result',
  'plan_completion_result',
  'plan_mode_respond',
  'act_mode_respond',
]);
const FINAL_REPLIES = new Set(['completion_result', 'plan_completion_result', 'plan_mode_respond']);
/** The errors at which Cline stops and asks. It goes on by itself after `error` and `error_retry`. */
const FINAL_ERRORS = new Set(['api_req_failed', 'mistake_limit_reached']);
const ERRORS = new Set([...FINAL_ERRORS, 'error', 'error_retry']);
/** The requests that a row follows as soon as they are answered. An approved command may run for long without one. */
const APPROVALS = new Set(['tool', 'use_mcp_server', 'browser_action_launch']);

/** Implements `parts` for a task. Only the next request says how calls ended, so a position carries that. */
export async function* taskParts(journal: AnyJournal<ClineRecord>, scan: Scan, from?: Position): AsyncGenerator<Part> {
  let outcomes = Outcomes.safeParse(from?.state).data;
  let rows: Row[] = [];
  for await (const { record, start } of journal.backward(scan, { end: from?.at })) {
    if (!('kind' in record)) continue;
    if (record.kind !== REQUEST) {
      rows.push(record);
      continue;
    }
    const request = Request.safeParse(parseJson(record.text)).data ?? {};
    const response = { ...responseAt(record), usage: requestUsage(request) };
    yield* partsOf(rows.reverse(), response, request.cancelReason === 'user_cancelled', outcomes).reverse();
    rows = [];
    outcomes = outcomesIn(request.request ?? '');
    yield { at: start, state: outcomes };
  }
  // Older releases store the first prompt as `text`.
  const first = rows.at(-1);
  if (first?.kind === 'text') first.kind = 'task';
  yield* partsOf(rows.reverse(), undefined, false, outcomes).reverse();
}

const idOf = ({ ts, kind }: Row): string => `${ts}:${kind}`;

const responseAt = (row: Row): ResponsePart => ({
  role: 'response',
  id: idOf(row),
  timestamp: isoTime(row.ts),
  model: row.modelInfo?.modelId,
  blocks: [],
});

/** The parts of the rows that follow one request, oldest first. `later` is undefined if no other request follows. */
function partsOf(rows: Row[], opened: ResponsePart | undefined, wasCancelled: boolean, later?: Outcome[]): Part[] {
  const parts: Part[] = opened ? [opened] : [];
  const outcomes = later && [...later];
  let call: DraftCall | undefined;
  let stop = wasCancelled && opened ? notice('interrupted', `${opened.id}:stop`) : undefined;

  function responseFor(row: Row): ResponsePart {
    const last = parts.at(-1);
    if (last && 'role' in last && last.role === 'response') return last;
    const response = responseAt(row);
    parts.push(response);
    return response;
  }

  for (const row of rows) {
    const { kind, text = '' } = row;
    const [id, timestamp] = [idOf(row), isoTime(row.ts)];
    const asked = call?.questions?.[0];
    if (kind === 'user_feedback' && call && asked && !asked.answer && text && !row.images?.length) {
      asked.answer = text;
      call.status = 'ok';
    } else if (kind === 'task' || kind === 'user_feedback') {
      parts.push(...(stop ? [stop] : []), promptOf(row));
      stop = undefined;
    } else if (OUTPUTS.has(kind)) {
      if (call && text) call.output = call.output ? `${call.output.replace(/\n$/, '')}\n${text}` : text;
    } else if (ERRORS.has(kind)) {
      parts.push({ ...notice('error', id, timestamp), reason: errorReason(text), endsTurn: FINAL_ERRORS.has(kind) });
    } else if (isCompaction(row)) {
      parts.push(notice('compaction', id, timestamp));
    } else if (kind === 'resume_task') {
      const last = parts.at(-1);
      if (opened && !(last && 'endsTurn' in last && last.endsTurn)) stop = notice('interrupted', `${opened.id}:stop`);
    } else if (kind === 'reasoning') {
      responseFor(row).blocks.push({ reasoning: text });
    } else if (REPLIES.has(kind)) {
      if (!text) continue;
      const response = responseFor(row);
      response.blocks.push({ text: replyOf(row) });
      response.endsTurn = FINAL_REPLIES.has(kind) && !row.partial;
    } else {
      const made = taskCall(row, id, outcomes);
      if (made) responseFor(row).blocks.push({ call: made });
      call = made ?? call;
    }
  }
  // Cline goes on until the model says that it is done.
  if (opened) opened.endsTurn ??= false;
  return stop ? [...parts, stop] : parts;
}

function promptOf(row: Row): DraftPrompt {
  const { images, omitted } = imageFields(row.images?.map(dataUrlImage));
  const files = row.files?.length ? (['attachment'] as const) : [];
  const text = row.text ?? '';
  return { role: 'user', id: idOf(row), timestamp: isoTime(row.ts), text, images, omitted: [...omitted, ...files] };
}

function replyOf({ kind, text = '' }: Row): string {
  if (kind === 'completion_result') return text.replace(/HAS_CHANGES$/, '');
  // Early releases store a plan as plain text.
  const response = kind.endsWith('_respond') ? Object(parseJson(text)).response : undefined;
  return typeof response === 'string' ? response : text;
}

/** Implements `plan`: a task's last checklist. A session has none. */
export async function plan(journal: AnyJournal<ClineRecord>, scan: Scan): Promise<PlanItem[] | undefined> {
  if (fileAt(journal.path).type !== 'task') return undefined;
  for await (const { record } of journal.backward(scan, {}, '"task_progress"')) {
    if (!('kind' in record) || record.kind !== 'task_progress') continue;
    const items = record.text?.matchAll(/^[ \t]*- \[([ xX])\] +(.+)$/gm) ?? [];
    return Array.from(items, ([, mark, item = '']) => planItem(item, mark === ' ' ? 'pending' : 'done'));
  }
  return undefined;
}

/** Implements `approval`: a task's last row, if that asks for permission. A session stores no such request. */
export async function approval(journal: AnyJournal<ClineRecord>, scan: Scan): Promise<Approval | undefined> {
  for await (const { record } of journal.backward(scan)) {
    const isAsking = 'kind' in record && record.type === 'ask' && !record.partial && APPROVALS.has(record.kind);
    return isAsking ? { id: idOf(record), at: record.ts } : undefined;
  }
  return undefined;
}
