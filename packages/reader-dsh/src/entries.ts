import type { Usage } from '@turntail/core';
import { type Block, isoTime, notice, type Part, type Position, type Scan } from '@turntail/core/provider';
import type { Log } from './log.ts';
import { promptOf } from './prompts.ts';
import type { Content, DshRecord, Tokens } from './records.ts';
import { finishCall, startCall } from './tools.ts';

const FAILURES = new Map<string | undefined, 'interrupted' | 'error'>([
  ['aborted', 'interrupted'],
  ['interrupted', 'interrupted'],
  ['error', 'error'],
]);

/** What a walk has learnt from the rows that it has passed. */
interface Later {
  /** What dsh's turn brackets say about the next message: whether `turn/end` follows it. */
  endsTurn?: boolean;
  /** The approvals that were refused since the next response, and the calls that asked for them. */
  refused: Set<string>;
  denied: Set<string | undefined>;
}

/** What the log's rows mean, newest first. A log has no branches. */
export async function* parts(log: Log<DshRecord>, scan: Scan, from?: Position): AsyncGenerator<Part> {
  const later: Later = { endsTurn: from ? undefined : false, refused: new Set(), denied: new Set() };
  const range = { end: from?.at, within: typeof from?.state === 'number' ? from.state : undefined };
  for await (const { record, start, within } of log.backward(scan, range)) {
    for (const part of partsOf(record, later)) yield part;
    // A walk that resumed between `turn/end` and the turn's last message would not know that the message ends it.
    if (later.endsTurn) continue;
    yield within ? { at: start, state: within } : { at: start };
  }
}

function partsOf(record: DshRecord, later: Later): Part[] {
  if (record.type === 'session') return [];
  const [id, timestamp] = [`@${record.seq}`, isoTime(record.time)];
  const { endsTurn, denied } = later;

  switch (record.type) {
    case 'assistant/message': {
      const { message, usage } = record.data;
      Object.assign(later, { endsTurn: undefined, refused: new Set(), denied: new Set() });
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
        {
          role: 'result',
          call: source.callId,
          bytes,
          finish: (call) => finishCall(call, record.data, denied.has(call.id)),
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
      later.endsTurn = true;
      const failure = FAILURES.get(record.data.reason?.kind);
      return failure ? [notice(failure, id, timestamp)] : [];
    }
    case 'command/run':
      return [
        {
          id,
          role: 'notice',
          kind: 'command',
          timestamp,
          text: `/${record.data.name}${record.data.args ?? ''}`.trim(),
        },
      ];
    case 'compaction/summary': {
      const { model, usage } = record.data;
      const cost: Part = { role: 'response', id: `${id}:usage`, timestamp, model, usage: usageOf(usage), blocks: [] };
      return [notice('compaction', id, timestamp), cost];
    }
    default: {
      const prompt = promptOf(record);
      if (!prompt) return [];
      later.endsTurn = undefined;
      return [{ role: 'user', timestamp, endsTurn, ...prompt }];
    }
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

const usageOf = (tokens: Tokens | undefined): Usage | undefined =>
  tokens && {
    input: tokens.inputTokens,
    output: tokens.outputTokens,
    cacheRead: tokens.cacheReadTokens,
    cacheWrite: tokens.cacheWriteTokens,
  };
