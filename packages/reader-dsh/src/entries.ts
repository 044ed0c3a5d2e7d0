import type { Omission, Usage } from '@turntail/core';
import {
  type Block,
  errorReason,
  imageFields,
  isoTime,
  type Leaf,
  notice,
  type Part,
  type Position,
  type ResultPart,
  type Scan,
  type Settings,
} from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import { contextWindowOf } from './context-window.ts';
import { type ImageFinder, imageFinder } from './images.ts';
import type { Log } from './log.ts';
import { commandText, feedbackOf, type Prompt, promptOf } from './prompts.ts';
import type { Content, DshRecord, Tokens } from './records.ts';
import { finishCall, startCall } from './tools.ts';
import { hasRunningSubagent, isInTurn } from './turn-state.ts';

const FAILURES = new Map<string | undefined, 'interrupted' | 'error'>([
  ['aborted', 'interrupted'],
  ['interrupted', 'interrupted'],
  ['error', 'error'],
]);

/** What a row can mean. */
type RowPart = Exclude<Part, Position>;

/** What a walk has learnt from the rows that it has passed. */
interface Later {
  /** Whether a `turn/end` follows the next entry. */
  isTurnOver: boolean;
  /** The command that has just been reported to have failed. */
  failedCommand?: string;
  /** The approvals that were refused since the next response, and the calls that asked for them. */
  refused: Set<string>;
  denied: Set<string | undefined>;
}

/** What the log's rows mean, newest first. A log has no branches. */
export async function* parts(
  log: Log<DshRecord>,
  scan: Scan,
  from: Position | undefined,
  _leaf: Leaf,
  settings: Settings,
): AsyncGenerator<Part> {
  const findImage = imageFinder(log.path, settings);
  const later: Later = { isTurnOver: false, refused: new Set(), denied: new Set() };
  const range = { end: from?.at, within: typeof from?.state === 'number' ? from.state : undefined };
  let isNewest = !from;
  /** Only the newest response is given its model's context window, since that takes a search. */
  let needsWindow = !from;
  /** A turn has started after the newest entry, and has shown nothing yet. */
  let isWoken = false;

  for await (const { record, start, within } of log.backward(scan, range)) {
    if (isNewest && record.type === 'turn/start') isWoken ||= !later.isTurnOver;
    // The person can compact between turns, and dsh does so inside them.
    if (record.type === 'compaction/summary') later.isTurnOver ||= !(await isInTurn(log, scan, { end: start, within }));

    for (const part of partsOf(record, later, findImage)) {
      if (isNewest && tellsState(part)) {
        const hasFailed = part.role === 'notice' && part.kind !== 'compaction';
        if (part.endsTurn) part.endsTurn = !isWoken && (hasFailed || !(await hasRunningSubagent(log, scan)));
        isNewest = false;
      }
      if (needsWindow && record.type === 'assistant/message' && part.role === 'response' && part.model && part.usage) {
        part.contextWindow = await contextWindowOf(part.model, log, start, scan);
        needsWindow = false;
      }
      yield part;
    }
    // A walk that resumed here would not know what the rows since the next entry have said.
    if (later.isTurnOver || later.failedCommand) continue;
    yield within ? { at: start, state: within } : { at: start };
  }
}

/** Whether a part becomes an entry that says what the agent is doing. A command runs beside the model. */
const tellsState = (part: RowPart): part is Exclude<RowPart, ResultPart> =>
  part.role !== 'result' && (part.role !== 'notice' || part.kind !== 'command');

function partsOf(record: DshRecord, later: Later, findImage: ImageFinder): RowPart[] {
  if (record.type === 'session') return [];
  const [id, timestamp] = [`@${record.seq}`, isoTime(record.time)];
  const { isTurnOver: endsTurn, denied } = later;

  function asPrompt(prompt: Prompt | undefined): RowPart[] {
    if (!prompt) return [];
    later.isTurnOver = false;
    const { images, omitted: unread } = imageFields(prompt.images?.map(findImage));
    const omitted: Omission[] = prompt.hasFile ? [...unread, 'attachment'] : unread;
    return [
      { role: 'user', id: prompt.id, timestamp, text: prompt.text, images, omitted, endsTurn: endsTurn || undefined },
    ];
  }

  switch (record.type) {
    case 'assistant/message': {
      const { message, usage } = record.data;
      // A response with nothing in it makes no entry, so the entry before it has to close the turn.
      if (message.content.length === 0 && !reported(usageOf(usage))) return [];
      Object.assign(later, { isTurnOver: false, refused: new Set(), denied: new Set() });
      const response = {
        blocks: message.content.flatMap(blockOf),
        model: message.source?.model,
        usage: usageOf(usage),
      };
      return [{ role: 'response', id: message.id ?? id, timestamp, endsTurn, ...response }];
    }
    case 'tool/result': {
      const { source, content } = record.data.message;
      const bytes = JSON.stringify(content).length;
      return [
        ...asPrompt(feedbackOf(record)),
        {
          role: 'result',
          call: source.callId,
          bytes,
          finish: (call) => finishCall(call, record.data, denied.has(call.id), findImage),
        },
      ];
    }
    case 'approval/decided':
      if (record.data.outcome === 'rejected') later.refused.add(record.data.id);
      return [];
    case 'approval/asked':
      if (later.refused.has(record.data.id)) denied.add(record.data.callId);
      return [];
    case 'turn/end': {
      later.isTurnOver = true;
      const { kind, error } = record.data.reason ?? {};
      const failure = FAILURES.get(kind);
      const reason = failure === 'error' ? errorReason(error?.code, error?.status, error?.message) : undefined;
      return failure ? [{ ...notice(failure, id, timestamp), reason, endsTurn: true }] : [];
    }
    case 'command/done':
      later.failedCommand = record.data.kind === 'error' ? record.data.commandId : undefined;
      return [];
    case 'command/run': {
      const hasFailed = later.failedCommand !== undefined && later.failedCommand === record.data.commandId;
      later.failedCommand = undefined;
      const prompt = hasFailed ? undefined : promptOf(record);
      return prompt
        ? asPrompt(prompt)
        : [{ id, role: 'notice', kind: 'command', timestamp, text: commandText(record.data) }];
    }
    case 'compaction/summary': {
      const { model, usage } = record.data;
      later.isTurnOver = false;
      return [
        { ...notice('compaction', id, timestamp), endsTurn },
        { role: 'response', id: `${id}:usage`, timestamp, model, usage: usageOf(usage), blocks: [], endsTurn },
      ];
    }
    default:
      return asPrompt(promptOf(record));
  }
}

function blockOf(block: Content[number]): Block[] {
  switch (block?.type) {
    case 'text':
      return [{ text: block.text }];
    case 'reasoning':
      return [{ reasoning: block.text }];
    case 'tool-call':
      return [{ call: startCall(block.id, block.name, block.arguments) }];
    default:
      return [];
  }
}

/** A request's tokens under our names. */
export const usageOf = (tokens: Tokens | undefined): Usage | undefined =>
  tokens && {
    input: tokens.inputTokens,
    output: tokens.outputTokens,
    cacheRead: tokens.cacheReadTokens,
    cacheWrite: tokens.cacheWriteTokens,
  };
