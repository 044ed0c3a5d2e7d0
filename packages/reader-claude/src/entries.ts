import type { NoticeEntry } from '@turntail/core';
import type { Journal, Located } from '@turntail/core/jsonl';
import {
  type Block,
  type DraftPrompt,
  errorReason,
  type Leaf,
  notice,
  type Part,
  type Position,
  type ResponsePart,
  type ResultPart,
  type Scan,
  type Settings,
} from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import { activeBranch } from './branch.ts';
import { textOf } from './content.ts';
import { isOpenCommand, settleCommand } from './look-ahead.ts';
import { type Act, actOf, feedbackOf } from './prompts.ts';
import { type AssistantBody, type ClaudeRecord, isBoundary, isFiller, nth, resultsIn } from './records.ts';
import { SessionFolder } from './session-folder.ts';
import { finishCall, startCall } from './tools.ts';
import { hasRunningAgent, markOf, stopOf } from './turn-state.ts';

/** What the conversation's records mean, newest first. */
export async function* parts(
  journal: Journal<ClaudeRecord>,
  scan: Scan,
  from: Position | undefined,
  leaf: Leaf,
  settings: Settings,
): AsyncGenerator<Part> {
  const folder = new SessionFolder(journal, settings);
  /** The calls still ahead whose results name their subagents. */
  const linked = new Set<string>();
  /** Whether the turn is over, by the hidden records that follow the next entry. */
  let mark: boolean | undefined;
  /** The response that the last record was part of. Only its newest record tells how it stopped. */
  let response: string | undefined;
  /** Whether no prompt, response or interruption follows. */
  let isNewest = from === undefined;

  for await (const located of activeBranch(journal, scan, from, leaf)) {
    const { record } = located;
    const stored = actOf(record);
    const { act, endsTurn } = isOpenCommand(record, stored)
      ? await settleCommand(journal, scan, located, stored)
      : { act: stored, endsTurn: undefined };
    if (!act) mark ??= markOf(record);

    if (record.body?.type === 'user' && nth(record.body.toolUseResult, 0)?.agentId) {
      linked.add(resultsIn(record)[0]?.tool_use_id ?? '');
    }

    for (const part of partsOf(located, act, folder)) {
      for (const block of part.role === 'response' ? part.blocks : []) {
        const call = 'call' in block && block.call.kind === 'agent' ? block.call : undefined;
        if (call && !linked.delete(call.id)) call.subagent = await folder.subagentOf(call.id, scan);
      }
      if (part.role !== 'result') {
        const key = part.role === 'response' ? part.key : undefined;
        const isSaid = part.role !== 'notice' || part.kind === 'error';
        if (isSaid && (key === undefined || key !== response)) part.endsTurn = endsTurn ?? mark ?? stopOf(record);
        const isFinalReply = isNewest && part.role === 'response' && part.endsTurn !== false;
        if (isFinalReply && (await hasRunningAgent(journal, scan, located.start))) part.endsTurn = false;
        isNewest &&= !isSaid && act?.kind !== 'interrupt';
        mark = undefined;
        response = key;
      }
      yield part;
    }
    // A walk that resumed between a mark and its entry would miss the mark.
    if (located.position && mark === undefined) yield located.position;
  }
}

function partsOf(
  { record, start, end }: Located<ClaudeRecord>,
  act: Act | undefined,
  folder: SessionFolder,
): Exclude<Part, Position>[] {
  const { uuid: id = `@${start}`, timestamp, body } = record;
  if (body?.type === 'assistant') return isFiller(record) ? [] : [responseOf(id, timestamp, body)];
  if (isBoundary(record)) return [notice('compaction', id, timestamp)];
  if (act) return [entryOf(act, id, timestamp)];
  if (body?.type !== 'user') return [];

  const results = resultsIn(record).map(
    (block, index, all): ResultPart => ({
      role: 'result',
      call: block.tool_use_id,
      bytes: (end - start) / all.length,
      finish: (call) => finishCall(call, block, body, index, folder),
    }),
  );
  const feedback = feedbackOf(record);
  return feedback ? [entryOf(feedback, id, timestamp), ...results] : results;
}

function entryOf(act: Act, id: string, timestamp: string | undefined): DraftPrompt | NoticeEntry {
  if (act.kind === 'prompt') {
    const { text, images, output, omitted } = act;
    return { id, role: 'user', timestamp, text, images, output, omitted };
  }
  if (act.kind === 'command') return { id, role: 'notice', kind: 'command', timestamp, text: act.text };
  return notice('interrupted', id, timestamp);
}

function responseOf(
  id: string,
  timestamp: string | undefined,
  { message, isApiErrorMessage, apiErrorStatus, apiErrorType, error }: AssistantBody,
): ResponsePart | NoticeEntry {
  const { model, content } = message;
  if (isApiErrorMessage) {
    const text = typeof content === 'string' ? content : textOf(content.filter((block) => block?.type === 'text'));
    return { ...notice('error', id, timestamp), reason: errorReason(apiErrorStatus, apiErrorType, error, text) };
  }

  const usage = reported(message.usage);
  return {
    role: 'response',
    // Each block of a response has a record of its own.
    key: message.id,
    id,
    timestamp,
    model,
    blocks:
      typeof content === 'string' ? [{ text: content }] : content.map(blockOf).filter((block) => block !== undefined),
    usage: usage && {
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite: usage.cache_creation_input_tokens,
    },
  };
}

function blockOf(block: Exclude<AssistantBody['message']['content'], string>[number]): Block | undefined {
  switch (block?.type) {
    case 'text':
      return { text: block.text };
    case 'thinking':
      return { reasoning: block.thinking };
    case 'tool_use':
      return { call: startCall(block.id, block.name, block.input) };
    default:
      return undefined;
  }
}
