import type { Journal, Located } from '@turntail/core/jsonl';
import { type Block, type Leaf, notice, type Part, type Position, type Scan } from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import { activeBranch } from './branch.ts';
import { readPrompt } from './prompts.ts';
import type { AssistantMessage, Content, PiRecord } from './records.ts';
import { finishCall, startCall } from './tools.ts';

/** Makes a provider's `parts` from what each record of the active branch means. */
export const partsBy = <R extends PiRecord>(meaning: (located: Located<R>, path: string) => Part[]) =>
  async function* (journal: Journal<R>, scan: Scan, from?: Position, leaf?: Leaf): AsyncGenerator<Part> {
    for await (const located of activeBranch(journal, scan, from, leaf)) {
      for (const part of meaning(located, journal.path)) yield part;
      if (located.position) yield located.position;
    }
  };

/** What one record means. A relative passes its own way to start or finish a call. */
export function partsOf({ record, start, end }: Located<PiRecord>, tools = { startCall, finishCall }): Part[] {
  const { id = `@${start}`, timestamp, message } = record;
  if (record.type === 'compaction') return [notice('compaction', id, timestamp)];
  switch (message?.role) {
    case 'user': {
      const { text, omitted } = readPrompt(message.content);
      return text || omitted ? [{ id, role: 'user', timestamp, text, omitted }] : [];
    }
    case 'assistant':
      return responseOf(id, timestamp, message, tools.startCall);
    case 'toolResult':
      return [
        {
          role: 'result',
          call: message.toolCallId,
          bytes: end - start,
          finish: (call) => tools.finishCall(call, message),
        },
      ];
    case 'bashExecution': {
      const text = (message.excludeFromContext ? '!!' : '!') + message.command;
      return [{ id, role: 'notice', kind: 'command', timestamp, text }];
    }
    default:
      return [];
  }
}

function responseOf(
  id: string,
  timestamp: string | undefined,
  message: AssistantMessage,
  start: typeof startCall,
): Part[] {
  const { content, model, stopReason } = message;
  const ending = stopReason === 'aborted' ? 'interrupted' : stopReason === 'error' ? 'error' : undefined;
  const usage = reported(message.usage);
  const blocks = typeof content === 'string' ? [{ text: content }] : content.flatMap((block) => blockOf(block, start));
  if (!ending) return [{ role: 'response', id, timestamp, model, usage, blocks }];

  const neverRun = (block: Block): Block =>
    'call' in block ? { call: { ...block.call, status: 'interrupted' } } : block;
  return [
    notice(ending, `${id}:end`, timestamp),
    { role: 'response', id, timestamp, model, usage, blocks: blocks.map(neverRun) },
  ];
}

function blockOf(block: Exclude<Content, string>[number], start: typeof startCall): Block[] {
  switch (block?.type) {
    case 'text':
      return [{ text: block.text }];
    case 'thinking':
      return block.redacted ? [] : [{ reasoning: block.thinking }];
    case 'toolCall':
      return [{ call: start(block.id, block.name, block.arguments) }];
    default:
      return [];
  }
}
