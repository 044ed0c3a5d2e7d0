// What each event means.
import type { AnyJournal, Located } from '@turntail/core/jsonl';
import {
  type Block,
  errorReason,
  type Lookback,
  notice,
  type Part,
  type Position,
  type Scan,
  withLookback,
} from '@turntail/core/provider';
import { belongsTo, type Older, type Subagent, subagentRecords } from './branch.ts';
import { sessionAt } from './layout.ts';
import { imagesIn, typedIn } from './prompts.ts';
import { type CopilotRecord, type Event, type EventOf, isEvent } from './records.ts';
import { Results } from './results.ts';
import { usageOf } from './spend.ts';
import { itemParts } from './timeline.ts';
import { startCall } from './tools.ts';
import { awaitsTask, isUnderWay, type Later, laterAt, laterBefore } from './turn-state.ts';

/** What one walk knows. */
interface Walk {
  journal: AnyJournal<CopilotRecord>;
  scan: Scan;
  subagent?: Subagent;
  results: Results;
  later: Later;
}

/** The parts of the main conversation, or of one of its subagents, newest first. */
export async function* parts(
  journal: AnyJournal<CopilotRecord>,
  scan: Scan,
  from: Position | undefined,
  subagent?: Subagent,
): AsyncGenerator<Part> {
  const walk: Walk = { journal, scan, subagent, results: new Results(), later: laterAt(from?.state) };
  const records = subagent ? subagentRecords(journal, scan, from, subagent) : journal.backward(scan, { end: from?.at });
  for await (const step of withLookback(records, ({ start, end }) => end - start)) {
    const { record, start } = step.record;
    if (record.type === 'item') for (const part of itemParts(record.item)) yield part;
    if (isEvent(record) && belongsTo(record, subagent)) {
      for (const part of await partsOf(record, step, walk)) yield part;
      walk.later = laterBefore(record, walk.later);
    }
    if (walk.results.isSettledAt(start)) yield walk.later ? { at: start, state: walk.later } : { at: start };
  }
}

function partsOf(event: Event, step: Lookback<Located<CopilotRecord>>, walk: Walk): Part[] | Promise<Part[]> {
  const { id, timestamp } = event;
  const { results, later } = walk;
  switch (event.type) {
    case 'user.message':
      return promptParts(event, step.older);
    case 'assistant.message':
      return responseParts(event, step, walk);
    case 'tool.execution_complete':
      return results.complete(event, step);
    case 'permission.completed':
      return results.decide(event);
    case 'tool.execution_start':
      results.begin(event);
      return [];
    case 'tool.user_requested': {
      const output = results.outputOfCommand(event.data.toolCallId);
      const text = `!${event.data.arguments.command}`;
      // The person can run one while the model works.
      const endsTurn = (output !== undefined && later !== 'work') || undefined;
      return [{ role: 'notice', kind: 'command', id, timestamp, text, output, endsTurn }];
    }
    case 'abort':
      return [notice('interrupted', id, timestamp)];
    case 'session.shutdown':
      return isUnderWay(step.older).then((isCutOff) => (isCutOff ? [notice('interrupted', id, timestamp)] : []));
    case 'session.error': {
      const { statusCode, errorType, message } = event.data;
      const reason = errorReason(statusCode, errorType, message);
      return [{ ...notice('error', id, timestamp), reason, endsTurn: later !== 'work' }];
    }
    case 'session.compaction_complete':
      return event.data.success ? [notice('compaction', id, timestamp)] : [];
    case 'session.context_cleared':
      return [notice('clear', id, timestamp)];
    case 'session.import_legacy':
      return event.data.legacySession.timeline.toReversed().flatMap((item) => (item ? itemParts(item) : []));
    default:
      return [];
  }
}

async function promptParts(event: EventOf<'user.message'>, older: Older): Promise<Part[]> {
  const text = typedIn(event);
  if (text === undefined) return [];
  const { id, timestamp } = event;
  const { attachments = [] } = event.data;
  const images = await imagesIn(attachments, older);
  const omitted = attachments.length > images.length ? (['attachment'] as ['attachment']) : undefined;
  return [{ role: 'user', id, timestamp, text, images, omitted }];
}

async function responseParts(
  event: EventOf<'assistant.message'>,
  { record: { start }, older }: Lookback<Located<CopilotRecord>>,
  walk: Walk,
): Promise<Part[]> {
  const { id, timestamp, data } = event;
  const { content = '', reasoningText = '', model, apiCallId, chunkCount, outputTokens } = data;
  const requests = (data.toolRequests ?? []).filter((request) => request !== undefined);
  const session = sessionAt(walk.journal.path);
  const calls = requests.flatMap((request): Block | [] => {
    const call = startCall(request, session);
    return call ? { call } : [];
  });
  const { before, isRejected } = walk.results.close(requests);

  const counts = await countsOf(event, older, walk.subagent);
  const usage = usageOf(counts ?? { outputTokens });
  // Autopilot ends with a call, and a refusal without a reason ends the turn too.
  const isLast = requests.length === 0 || isRejected || requests.some(({ name }) => name === 'task_complete');
  const endsTurn = isLast && (await isOver(walk, start));
  const blocks = [{ reasoning: reasoningText }, { text: content }, ...calls];
  const key = chunkCount === undefined ? undefined : apiCallId;
  const contextWindow = counts?.maxPromptTokens;
  return [...before, { role: 'response', key, id, timestamp, model, usage, contextWindow, blocks, endsTurn }];
}

async function isOver({ journal, scan, subagent, later }: Walk, replyStart: number): Promise<boolean> {
  // A subagent of 1.0.24 has no events that end a request.
  if (subagent) return later !== 'work' && (later !== undefined || subagent.agentId === undefined);
  return later === 'end' || (later === 'request' && !(await awaitsTask(journal, scan, replyStart)));
}

/** A request's counts lie just before its response, unless a subagent wrote in between. */
async function countsOf({ data }: EventOf<'assistant.message'>, older: Older, subagent: Subagent | undefined) {
  for await (const { record } of older()) {
    if (!isEvent(record) || !belongsTo(record, subagent)) continue;
    const counts = record.type === 'session.usage_record' ? record.data.usage : undefined;
    return counts?.apiCallId === data.apiCallId ? counts : undefined;
  }
  return undefined;
}
