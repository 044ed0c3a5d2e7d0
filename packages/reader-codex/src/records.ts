// Three generations of rollout, in one vocabulary. Nearly everything is stored twice, as the model saw it and as the
// screen showed it. Prompts and replies are taken from the screen's events, and calls from the model's items.
import type { NoticeEntry, Usage } from '@turntail/core';
import { type Block, NOTICE_TEXT, type Scan } from '@turntail/core/provider';
import { parseNoting, typesOf } from '@turntail/fields';
import * as z from 'zod/mini';
import { commandEnding, commandLine, type Ending, itemEnding, patchEnding } from './endings.ts';
import { bareMessage, type Prompt, readPrompt, textOf } from './prompts.ts';
import { BareItem, Context, Envelope, Event, Item, Meta, type Tokens, ToolItem, UsageRecord } from './schemas.ts';
import { type Output, readToolItem } from './tools.ts';

/** What a line means. */
export type Meaning =
  | { type: 'header'; meta: Meta }
  | { type: 'context'; model?: string; cwd?: string }
  | { type: 'start'; turn?: string }
  | { type: 'end'; turn?: string; failure?: 'interrupted' | 'error' }
  | { type: 'block'; block: Block }
  /** One response's tokens. With `total`, it is a running count, which Codex repeats. */
  | { type: 'usage'; usage: Usage; model?: string; total?: string }
  | { type: 'rollback'; turns: number }
  | ({ type: 'notice' } & Pick<NoticeEntry, 'kind' | 'text'>)
  | Prompt
  | Output
  | Ending;

/** One line of a rollout. */
export type CodexRecord = Meaning & { timestamp?: string; ordinal?: number; isBare: boolean };

const COMPACTION: Meaning = { type: 'notice', kind: 'compaction', text: NOTICE_TEXT.compaction };
const Typed = z.object({ type: z.string() });
const Release = z.object({ cli_version: z.string() });

/** Makes a parser that passes over the types that a union does not name, and counts a malformed one that it does. */
function parserOf<T>(union: z.ZodMiniType<T> & z.ZodMiniDiscriminatedUnion) {
  const known = typesOf(union);
  return (value: unknown, scan: Scan): T | undefined => {
    if (!known.has(Typed.safeParse(value).data?.type)) return undefined;
    const data = parseNoting<T>(union, value, scan);
    if (!data) scan.note('malformed_record');
    return data;
  };
}

const [parseEvent, parseItem] = [parserOf(Event), parserOf(Item)];
const [parseToolItem, parseBareItem] = [parserOf(ToolItem), parserOf(BareItem)];

/** Reads a line's object. */
export function decode(value: object, scan: Scan): CodexRecord | undefined {
  const { type, timestamp, ordinal, payload } = parseNoting(Envelope, value, scan) ?? {};
  scan.observe?.({
    type: Typed.safeParse(payload).data?.type ?? type,
    version: Release.safeParse(payload).data?.cli_version,
  });
  const isBare = payload === undefined;
  const meaning = isBare ? readBare(type, value, scan) : readPayload(type, payload, scan);
  return meaning && { ...meaning, timestamp, ordinal, isBare };
}

function readPayload(type: string | undefined, payload: unknown, scan: Scan): Meaning | undefined {
  switch (type) {
    case 'session_meta': {
      const meta = Meta.safeParse(payload).data;
      return meta && { type: 'header', meta };
    }
    case 'turn_context':
      return { type: 'context', model: Context.safeParse(payload).data?.model };
    case 'token_usage_record': {
      const record = parseNoting(UsageRecord, payload, scan);
      return record && { type: 'usage', usage: usageOf(record.usage), model: record.model };
    }
    case 'response_item':
      return readToolItem(parseToolItem(payload, scan));
    case 'event_msg':
      return readEvent(parseEvent(payload, scan), scan);
    default:
      return undefined;
  }
}

function readBare(type: string | undefined, value: object, scan: Scan): Meaning | undefined {
  if (type === undefined) {
    const meta = 'instructions' in value ? Meta.safeParse(value).data : undefined;
    return meta && { type: 'header', meta };
  }
  const item = parseBareItem(value, scan);
  if (item?.type === 'reasoning') return { type: 'block', block: { reasoning: textOf(item.summary) } };
  return item ? bareMessage(item.role, item.content) : readToolItem(parseToolItem(value, scan));
}

function readEvent(event: z.infer<typeof Event> | undefined, scan: Scan): Meaning | undefined {
  switch (event?.type) {
    case 'item_completed':
      return readItem(parseItem(event.item, scan));
    case 'user_message':
      // The first releases with events made one for injected messages too, and told them apart by kind.
      if ((event.kind ?? 'plain') !== 'plain') return undefined;
      return readPrompt(event.message, Boolean(event.images?.length || event.local_images?.length));
    case 'agent_message':
      return reply(event.message, event.delivery);
    case 'agent_reasoning':
      return { type: 'block', block: { reasoning: event.text } };
    case 'exec_command_end':
      return event.source === 'user_shell' ? shellEscape(event.command) : commandEnding(event.call_id, event);
    case 'patch_apply_end':
      return patchEnding(event.call_id, event);
    case 'context_compacted':
      return COMPACTION;
    case 'thread_rolled_back':
      return { type: 'rollback', turns: event.num_turns };
    case 'task_started':
      return { type: 'start', turn: event.turn_id };
    case 'task_complete':
      return { type: 'end', turn: event.turn_id, failure: event.error && 'error' };
    case 'turn_aborted':
      return { type: 'end', turn: event.turn_id, failure: 'interrupted' };
    case 'token_count': {
      if (!event.info) return undefined;
      const { last_token_usage: last, total_token_usage: total } = event.info;
      return { type: 'usage', usage: usageOf(last), total: `${total.input_tokens} ${total.output_tokens}` };
    }
    default:
      return undefined;
  }
}

function readItem(item: z.infer<typeof Item> | undefined): Meaning | undefined {
  switch (item?.type) {
    case 'UserMessage':
      return readPrompt(
        textOf(item.content),
        item.content.some(({ type }) => type.endsWith('image')),
      );
    case 'AgentMessage':
      return reply(textOf(item.content), item.delivery);
    case 'Plan':
      return reply(item.text);
    case 'Reasoning':
      return { type: 'block', block: { reasoning: item.summary_text?.join('\n\n') ?? '' } };
    case 'CommandExecution':
      return item.source === 'user_shell' ? shellEscape(item.command) : commandEnding(item.id, item);
    case 'FileChange':
      return patchEnding(item.id, item);
    case 'ContextCompaction':
      return COMPACTION;
    default:
      return item && itemEnding(item);
  }
}

/** A question that does not wait for its answer is also shown as a message, which only repeats the call. */
const reply = (text: string, delivery?: string): Meaning | undefined =>
  delivery === 'async' ? undefined : { type: 'block', block: { text } };

const shellEscape = (words: string[]): Meaning => ({ type: 'notice', kind: 'command', text: `!${commandLine(words)}` });

/** Codex counts cached tokens as input too. */
function usageOf(tokens: Tokens): Usage {
  const { input_tokens: input, cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite } = tokens;
  const uncached = input && Math.max(0, input - (cacheRead ?? 0) - (cacheWrite ?? 0));
  return { input: uncached, output: tokens.output_tokens, cacheRead, cacheWrite };
}
