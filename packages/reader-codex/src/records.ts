// Reads the three generations of rollout into one set of records. Nearly everything is stored twice: as an item that the
// model saw, and as an event that the screen showed. Prompts and replies are taken from events, and calls from items.
import type { NoticeEntry, Usage } from '@turntail/core';
import { type Block, dataUrlImage, errorReason, NOTICE_TEXT, type Scan } from '@turntail/core/provider';
import { parseNoting, typesOf } from '@turntail/fields';
import * as z from 'zod/mini';
import { type GoalUpdate, readFindings, readGoal, readReview, readShellCopy } from './commands.ts';
import { imagesIn, textOf } from './content.ts';
import { withoutDirectives } from './directives.ts';
import { commandEnding, type Ending, eventEnding, itemEnding, patchEnding } from './endings.ts';
import type { Output } from './outputs.ts';
import { bareMessage, type ImageCopy, type Prompt, readPrompt } from './prompts.ts';
import {
  BareItem,
  type Command,
  Context,
  Envelope,
  Event,
  type Failure,
  Item,
  MailItem,
  Meta,
  type Tokens,
  ToolItem,
  UsageRecord,
  UserItem,
} from './schemas.ts';
import { commandLine } from './titles.ts';
import { readToolItem } from './tools.ts';

/** What a line means. */
export type Meaning =
  | { type: 'header'; meta: Meta }
  | { type: 'context'; model?: string; cwd?: string; turn?: string }
  | { type: 'start'; turn?: string; contextWindow?: number }
  | { type: 'end'; turn?: string; failure?: 'interrupted' | 'error'; reason?: NoticeEntry['reason'] }
  /** `isCommentary` marks a progress message, and `isFindings` the result of a review. */
  | { type: 'block'; block: Block; isCommentary?: boolean; isFindings?: boolean }
  /** One response's tokens. With `total`, it is a running count, which Codex repeats. */
  | { type: 'usage'; usage: Usage; model?: string; total?: string; contextWindow?: number }
  | { type: 'rollback'; turns: number }
  /** `isCopy` marks the model's copy of a `!` command, which may have an event too. */
  | ({ type: 'notice'; isCopy?: boolean } & Pick<NoticeEntry, 'kind' | 'text' | 'reason' | 'output'>)
  /** The subagent at this path has stopped, or has written to its parent. */
  | { type: 'report'; agent: string }
  | { type: 'review'; text: string }
  | GoalUpdate
  | Prompt
  | ImageCopy
  | Output
  | Ending;

/** One line of a rollout. */
export type CodexRecord = Meaning & { timestamp?: string; ordinal?: number; isBare: boolean };

const COMPACTION: Meaning = { type: 'notice', kind: 'compaction', text: NOTICE_TEXT.compaction };
/** Errors in something that the person asked of Codex itself. The turn goes on after them. */
const HARMLESS_ERRORS = new Set<string | undefined>(['thread_rollback_failed', 'active_turn_not_steerable']);
const Typed = z.object({ type: z.string() });
const HttpFailure = z.object({ http_status_code: z.number() });
const Release = z.object({ cli_version: z.string() });

/** Makes a parser that passes over the types that a union does not name, and counts a malformed one that it does. */
function parserOf<T>(union: z.ZodMiniType<T> & z.ZodMiniDiscriminatedUnion) {
  const known = typesOf(union);
  return (value: unknown, scan: Scan): T | undefined => {
    if (!known.has(Object(value).type)) return undefined;
    const data = parseNoting<T>(union, value, scan);
    if (!data) scan.note('malformed_record');
    return data;
  };
}

const parseEvent = parserOf(Event);
const parseItem = parserOf(Item);
const parseToolItem = parserOf(ToolItem);
const parseBareItem = parserOf(BareItem);

/** Reads a line's object. */
export function decode(value: object, scan: Scan): CodexRecord | undefined {
  const { type, timestamp, ordinal, payload } = parseNoting(Envelope, value, scan) ?? {};
  scan.observe?.({
    type: Typed.safeParse(payload).data?.type ?? type,
    version: Release.safeParse(payload).data?.cli_version,
  });
  const isBare = payload === undefined;
  const meaning = isBare ? readBare(type, value, scan) : readPayload(type, payload, ordinal !== undefined, scan);
  return meaning && Object.assign({ timestamp, ordinal, isBare }, meaning);
}

function readPayload(
  type: string | undefined,
  payload: unknown,
  isPaginated: boolean,
  scan: Scan,
): Meaning | undefined {
  switch (type) {
    case 'session_meta': {
      const meta = parseNoting(Meta, payload, scan);
      return meta && { type: 'header', meta };
    }
    case 'turn_context': {
      const { model, cwd, turn_id: turn } = parseNoting(Context, payload, scan) ?? {};
      return { type: 'context', model, cwd, turn };
    }
    case 'token_usage_record': {
      const record = parseNoting(UsageRecord, payload, scan);
      return record && { type: 'usage', usage: usageOf(record.usage), model: record.model };
    }
    case 'response_item':
      return readToolItem(parseToolItem(payload, scan)) ?? readMessageItem(payload, isPaginated);
    case 'event_msg':
      return readEvent(parseEvent(payload, scan), scan);
    default:
      return undefined;
  }
}

/** What only a message to the model has: a subagent's mail, a prompt's images and, in a legacy rollout, a `!` command. */
function readMessageItem(payload: unknown, isPaginated: boolean): Meaning | undefined {
  const { type, role } = Object(payload);
  if (type === 'agent_message') {
    const mail = MailItem.safeParse(payload).data;
    return mail && { type: 'report', agent: mail.author };
  }
  const content = role === 'user' ? UserItem.safeParse(payload).data?.content : undefined;
  if (!content) return undefined;
  const images = imagesIn(content);
  if (images.length > 0) return { type: 'images', images };
  return isPaginated ? undefined : readShellCopy(content[0]?.text ?? '');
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
      return readPrompt(event.message, [...(event.images ?? []), ...(event.local_images ?? [])].map(dataUrlImage));
    case 'agent_message':
      return reply(event.message, event);
    case 'agent_reasoning':
      return { type: 'block', block: { reasoning: event.text } };
    case 'exec_command_end':
      return event.source === 'user_shell' ? shellEscape(event) : commandEnding(event.call_id, event);
    case 'patch_apply_end':
      return patchEnding(event.call_id, event);
    case 'thread_goal_updated':
      return readGoal(event);
    case 'entered_review_mode':
      return readReview(event);
    case 'exited_review_mode':
      return readFindings(event.review_output);
    case 'error': {
      const { name, reason } = readFailure(event);
      return HARMLESS_ERRORS.has(name) ? undefined : { type: 'notice', kind: 'error', text: NOTICE_TEXT.error, reason };
    }
    case 'context_compacted':
      return COMPACTION;
    case 'thread_rolled_back':
      return { type: 'rollback', turns: event.num_turns };
    case 'task_started':
      return { type: 'start', turn: event.turn_id, contextWindow: event.model_context_window };
    case 'task_complete':
      return {
        type: 'end',
        turn: event.turn_id,
        failure: event.error && 'error',
        reason: event.error && readFailure(event.error).reason,
      };
    case 'turn_aborted':
      return { type: 'end', turn: event.turn_id, failure: 'interrupted' };
    case 'token_count': {
      if (!event.info) return undefined;
      const { last_token_usage: last, total_token_usage: total, model_context_window: contextWindow } = event.info;
      return {
        type: 'usage',
        usage: usageOf(last),
        total: totalOf(total),
        contextWindow,
      };
    }
    default:
      return event && eventEnding(event);
  }
}

function readItem(item: z.infer<typeof Item> | undefined): Meaning | undefined {
  switch (item?.type) {
    case 'UserMessage':
      return readPrompt(textOf(item.content), imagesIn(item.content));
    case 'AgentMessage':
      return reply(textOf(item.content), item);
    case 'Plan':
      return reply(item.text);
    case 'Reasoning':
      return { type: 'block', block: { reasoning: item.summary_text?.join('\n\n') ?? '' } };
    case 'CommandExecution':
      return item.source === 'user_shell' ? shellEscape(item) : commandEnding(item.id, item);
    case 'FileChange':
      return patchEnding(item.id, item);
    case 'EnteredReviewMode':
      return readReview(item);
    case 'ExitedReviewMode':
      return readFindings(item.review_output);
    case 'ContextCompaction':
      return COMPACTION;
    default:
      return item && itemEnding(item);
  }
}

function reply(text: string, { delivery, phase }: { delivery?: string; phase?: string } = {}): Meaning | undefined {
  // A question that does not wait for its answer is also stored as a message, which only repeats the call.
  if (delivery === 'async') return undefined;
  return { type: 'block', block: { text: withoutDirectives(text) }, isCommentary: phase === 'commentary' };
}

function shellEscape({ command, aggregated_output: output }: Command): Meaning {
  return { type: 'notice', kind: 'command', text: `!${commandLine(command)}`, output };
}

/** Codex's name for an error is a string, or the one key of an object with its details. */
function readFailure({ codex_error_info: info, message }: Failure): { name?: string; reason: NoticeEntry['reason'] } {
  const [name, details] = typeof info === 'string' ? [info] : (Object.entries(info ?? {})[0] ?? []);
  return { name, reason: errorReason(HttpFailure.safeParse(details).data?.http_status_code, name, message) };
}

/** What tells one running count from the next. */
export const totalOf = (running: Tokens): string => `${running.input_tokens} ${running.output_tokens}`;

/** Codex counts cached tokens as input too. */
export function usageOf(tokens: Tokens): Usage {
  const { input_tokens: input, cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite } = tokens;
  const uncached = input && Math.max(0, input - (cacheRead ?? 0) - (cacheWrite ?? 0));
  return { input: uncached, output: tokens.output_tokens, cacheRead, cacheWrite };
}
