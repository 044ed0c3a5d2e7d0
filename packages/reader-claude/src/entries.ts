import type { Journal, Located } from '@turntail/core/jsonl';
import { type Block, type Leaf, notice, type Part, type Position, type Scan } from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import { activeBranch, isBoundary } from './branch.ts';
import { actOf } from './prompts.ts';
import type { AssistantBody, ClaudeRecord } from './records.ts';
import { finishCall, startCall } from './tools.ts';

/** What the conversation's records mean, newest first. */
export async function* parts(
  journal: Journal<ClaudeRecord>,
  scan: Scan,
  from?: Position,
  leaf?: Leaf,
): AsyncGenerator<Part> {
  for await (const located of activeBranch(journal, scan, from, leaf)) {
    for (const part of partsOf(located)) yield part;
    if (located.position) yield located.position;
  }
}

function partsOf({ record, start, end }: Located<ClaudeRecord>): Part[] {
  const { uuid: id = `@${start}`, timestamp, body } = record;
  if (body?.type === 'assistant') return responseOf(id, timestamp, body);
  if (isBoundary(record)) return [notice('compaction', id, timestamp)];

  const act = actOf(record);
  if (act?.kind === 'prompt') return [{ id, role: 'user', timestamp, text: act.text, omitted: act.omitted }];
  if (act?.kind === 'command') return [{ id, role: 'notice', kind: 'command', timestamp, text: act.text }];
  if (act?.kind === 'interrupt') return [notice('interrupted', id, timestamp)];

  if (body?.type !== 'user' || typeof body.message.content === 'string') return [];
  return body.message.content
    .filter((block) => block?.type === 'tool_result')
    .map((block, index, results) => ({
      role: 'result',
      call: block.tool_use_id,
      bytes: (end - start) / results.length,
      finish: (call) => finishCall(call, block, body, index),
    }));
}

function responseOf(id: string, timestamp: string | undefined, { message, isApiErrorMessage }: AssistantBody): Part[] {
  if (isApiErrorMessage) return [notice('error', id, timestamp)];
  // Filler that keeps the roles alternating, such as "No response requested."
  if (message.model === '<synthetic>') return [];

  const { model, content } = message;
  const usage = reported(message.usage);
  return [
    {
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
    },
  ];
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
