import { type Block, type Leaf, notice, type Part, type Position, type Scan } from '@turntail/core';
import type { Journal, Located } from '@turntail/core/jsonl';
import { activeBranch } from './branch.ts';
import { readPrompt } from './prompts.ts';
import type { AssistantMessage, Content, PiRecord } from './records.ts';
import { finishCall, startCall } from './tools.ts';

/** What the conversation's records mean, newest first. */
export async function* parts(
  journal: Journal<PiRecord>,
  scan: Scan,
  from?: Position,
  leaf?: Leaf,
): AsyncGenerator<Part> {
  for await (const located of activeBranch(journal, scan, from, leaf)) {
    for (const part of partsOf(located)) yield part;
    if (located.position) yield located.position;
  }
}

function partsOf({ record, start, end }: Located<PiRecord>): Part[] {
  const { id = `@${start}`, timestamp, message } = record;
  if (record.type === 'compaction') return [notice('compaction', id, timestamp)];
  switch (message?.role) {
    case 'user': {
      const { text, omitted } = readPrompt(message.content);
      return text || omitted ? [{ id, role: 'user', timestamp, text, omitted }] : [];
    }
    case 'assistant':
      return responseOf(id, timestamp, message);
    case 'toolResult':
      return [
        { role: 'result', call: message.toolCallId, bytes: end - start, finish: (call) => finishCall(call, message) },
      ];
    case 'bashExecution': {
      const text = (message.excludeFromContext ? '!!' : '!') + message.command;
      return [{ id, role: 'notice', kind: 'command', timestamp, text }];
    }
    default:
      return [];
  }
}

function responseOf(id: string, timestamp: string | undefined, message: AssistantMessage): Part[] {
  const { content, model, stopReason } = message;
  const ending = stopReason === 'aborted' ? 'interrupted' : stopReason === 'error' ? 'error' : undefined;
  // A stream that ends before the provider reports leaves zeros, which mean unknown.
  const usage = Object.values(message.usage ?? {}).some(Boolean) ? message.usage : undefined;
  const blocks = typeof content === 'string' ? [{ text: content }] : content.flatMap(blockOf);
  if (!ending) return [{ role: 'response', id, timestamp, model, usage, blocks }];

  const neverRun = (block: Block): Block =>
    'call' in block ? { call: { ...block.call, status: 'interrupted' } } : block;
  return [
    notice(ending, `${id}:end`, timestamp),
    { role: 'response', id, timestamp, model, usage, blocks: blocks.map(neverRun) },
  ];
}

function blockOf(block: Exclude<Content, string>[number]): Block[] {
  switch (block?.type) {
    case 'text':
      return [{ text: block.text }];
    case 'thinking':
      return block.redacted ? [] : [{ reasoning: block.thinking }];
    case 'toolCall':
      return [{ call: startCall(block.id, block.name, block.arguments) }];
    default:
      return [];
  }
}
