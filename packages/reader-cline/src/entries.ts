// What a session's messages mean. One response is one message, and each result is a message of its own.
import type { AnyJournal } from '@turntail/core/json';
import type { Related } from '@turntail/core/jsonl';
import {
  type Block,
  errorReason,
  imageFields,
  inlineImage,
  isoTime,
  notice,
  type Part,
  type Position,
  type Scan,
} from '@turntail/core/provider';
import type { Facts } from './facts.ts';
import { endsLegacyHistory, isMarkedInjected, promptText, stopsAfterMistakes, textsOf } from './injected.ts';
import { type ClineRecord, type Message, usageOf } from './records.ts';
import { launchedBy } from './related.ts';
import { taskParts } from './task-entries.ts';
import { callOf, FINAL_TOOL, finish, taskOf } from './tools.ts';

/** Implements `parts` for a session. */
export async function* parts(
  journal: AnyJournal<ClineRecord>,
  scan: Scan,
  from: Position | undefined,
  related?: Related<ClineRecord, Facts>,
): AsyncGenerator<Part> {
  if (from?.state) return yield* earlierParts(related, scan, Object(from.state));
  /** Whether Cline itself answered the next older message, so that the turn went on from there. */
  let isPrompted = false;
  for await (const { record, start, end } of journal.backward(scan, { end: from?.at })) {
    if ('kind' in record) continue;
    // What precedes this is the model's history of a task, in which the typed text cannot be told from the rest.
    if (endsLegacyHistory(record)) return yield* earlierParts(related, scan);
    const id = record.id ?? `@${start}`;
    if (id === related?.facts.compactedAfter) yield notice('compaction', `${id}:compaction`);

    const own: Part[] =
      record.role === 'assistant'
        ? responseParts(record, id, isPrompted, related?.facts.subagents)
        : userParts(record, id, end - start);
    yield* own;
    isPrompted = record.role === 'user' && own.length === 0;
    if (!isPrompted) yield { at: start };
  }
}

/** The turns of the task that a session was made from. */
async function* earlierParts(related: Related<ClineRecord, Facts> | undefined, scan: Scan, from?: Position) {
  const task = await related?.earlier();
  if (!task) return scan.note('missing_record');
  for await (const part of taskParts(task, scan, from)) {
    yield 'role' in part ? part : { at: 0, state: { at: part.at, state: part.state ?? null } };
  }
}

function responseParts(message: Message, id: string, isPrompted: boolean, subagents?: Facts['subagents']): Part[] {
  const timestamp = isoTime(message.ts);
  const { displayRole = 'assistant' } = message.metadata ?? {};
  if (displayRole === 'error') return [{ ...notice('error', id, timestamp), reason: errorReason(...textsOf(message)) }];
  if (displayRole !== 'assistant') return [];

  const uses = message.content.filter((block) => block.type === 'tool_use');
  const launched = launchedBy(uses.map(taskOf), message.ts, subagents);
  const blocks = message.content.flatMap((block): Block | [] => {
    if (block.type === 'text') return { text: block.text };
    if (block.type === 'thinking') return { reasoning: block.thinking ?? '' };
    return block.type === 'tool_use' ? { call: { ...callOf(block), subagent: launched[uses.indexOf(block)] } } : [];
  });
  const isFinal = uses.length === 0 || uses.some(({ name }) => name === FINAL_TOOL);
  const endsTurn = isFinal ? !isPrompted : undefined;
  return [{ role: 'response', id, timestamp, blocks, model: message.modelInfo?.id, usage: usageOf(message), endsTurn }];
}

function userParts(message: Message, id: string, bytes: number): Part[] {
  const { content } = message;
  const timestamp = isoTime(message.ts);
  const results = content
    .filter((block) => block.type === 'tool_result')
    .map(
      (result): Part => ({ role: 'result', call: result.tool_use_id, bytes, finish: (call) => finish(call, result) }),
    );
  if (/^(auto_compaction|manual_compaction|compaction_summary)$/.test(message.metadata?.kind ?? '')) {
    return [notice('compaction', id, timestamp)];
  }
  if (stopsAfterMistakes(message))
    return [{ ...notice('error', id, timestamp), reason: errorReason(...textsOf(message)) }];
  if (message.role !== 'user' || isMarkedInjected(message)) return results;

  const text = promptText(message);
  const attached = results.length > 0 ? [] : content.filter((block) => block.type === 'image' || block.type === 'file');
  if (!text && attached.length === 0) return results;
  const pictures = attached.filter((block) => block.type === 'image');
  const { images, omitted } = imageFields(
    pictures.map(({ data, mediaType }) => (data ? inlineImage(mediaType, data) : undefined)),
  );
  const files = attached.length > pictures.length ? (['attachment'] as const) : [];
  return [{ role: 'user', id, timestamp, text, images, omitted: [...omitted, ...files] }, ...results];
}
