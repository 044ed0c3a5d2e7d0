// What one message means.
import type { NoticeEntry, Omission, Usage } from '@turntail/core';
import {
  type Draft,
  type DraftCall,
  type DraftPrompt,
  errorReason,
  isoTime,
  joinBlocks,
  notice,
  type Settings,
} from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import { readFiles } from './attachments.ts';
import type { Decoded } from './decode.ts';
import { INJECTED } from './injected.ts';
import type { Failure, Message, Part } from './records.ts';
import type { StoredMessage } from './rows.ts';
import { readCall, stopsTurn } from './tools.ts';

type Response = Extract<Message, { type: 'assistant' }>;

/** 1.x stores a `!` command as this hidden prompt, then a response with one call. */
const SHELL_ESCAPE = 'The following tool was executed by the user';
const IDLE_ENDINGS = new Map<string | undefined, 'interrupted' | 'error'>([
  ['interrupted', 'interrupted'],
  ['failed', 'error'],
]);
/** The types of error whose cause `errorReason` cannot tell from their wording. */
const REASONS = new Map<string | undefined, NoticeEntry['reason']>([
  ['ProviderAuthError', 'auth'],
  ['provider.auth', 'auth'],
]);

/** What a message's meaning depends on, besides itself. */
export interface Context extends Pick<Settings, 'bounds' | 'reasoning'> {
  /** Whether a later response shows that this one has stopped. A later prompt does not: it may be queued. */
  isFollowed: boolean;
  /** The message before it. */
  previous(): Decoded | undefined;
}

/** A message's entries, newest first: at most a notice of how it ended, and itself. */
export function entriesOf({ id }: StoredMessage, decoded: Decoded, context: Context): Draft[] {
  const { message } = decoded;
  const timestamp = isoTime(decoded.time);
  const command = (text: string, output: string | undefined): Draft[] => [
    { id, role: 'notice', kind: 'command', timestamp, text: `!${text}`, output: output || undefined },
  ];
  const ended = (kind: 'interrupted' | 'error', id: string, error: Failure | undefined): Draft[] => [
    { ...notice(kind, id, timestamp), reason: kind === 'error' && error ? reasonOf(error) : undefined },
  ];

  switch (message.type) {
    case 'user':
    case 'skill': {
      const prompt = readPrompt(decoded);
      return prompt ? [{ id, role: 'user', timestamp, ...prompt }] : [];
    }
    case 'assistant': {
      const ending = endingOf(message);
      const notices = ending ? ended(ending, `${id}:end`, message.error) : [];
      if (message.summary) return !ending && message.finish ? [notice('compaction', id, timestamp)] : notices;
      const response = readResponse(id, timestamp, message, decoded, context);
      const [call] = response?.tools ?? [];
      if (call?.name === 'bash' && !response?.usage && isShellEscape(context.previous())) {
        return command(call.title, call.output);
      }
      return response ? [...notices, response] : notices;
    }
    case 'shell':
      return command(message.command, message.output?.output);
    case 'compaction':
      return message.status === 'running' || message.status === 'failed' ? [] : [notice('compaction', id, timestamp)];
    case 'idle': {
      // A turn can stop between responses, and then only this row says so.
      const ending = IDLE_ENDINGS.get(message.outcome);
      const previous = ending && context.previous()?.message;
      const isTold = previous?.type === 'assistant' && endingOf(previous);
      return !ending || isTold ? [] : ended(ending, id, message.error);
    }
    default:
      return [];
  }
}

/** What the person typed and attached, if a message holds any of it. */
export function readPrompt({
  message,
  parts,
  isPartial,
}: Decoded): Pick<DraftPrompt, 'text' | 'omitted' | 'images'> | undefined {
  // The rest of a skill's row is its instructions.
  if (message.type === 'skill') return { text: `/${message.name}` };
  if (message.type !== 'user') return undefined;
  const { images, others } = readFiles([...(message.files ?? []), ...parts.filter((part) => part.type === 'file')]);
  const omitted = new Set<Omission>(others);
  if (isPartial) omitted.add('blocks');
  const text = message.text === undefined ? joinBlocks(parts.map(typedIn)) : INJECTED.remove(message.text);
  return text || images || omitted.size
    ? { text, images, omitted: omitted.size ? [...omitted] : undefined }
    : undefined;
}

/** What the person typed, of one part of a 1.x prompt. */
function typedIn(part: Part): string {
  // A command that runs in a subagent has no text part.
  if (part.type === 'subtask') return part.command ? `/${part.command}` : (part.prompt ?? '');
  if (part.type !== 'text') return '';
  // The app sends a comment on a line of code inside a synthetic sentence, and keeps the comment itself beside it.
  return isShown(part) ? INJECTED.remove(part.text) : (part.metadata?.opencodeComment?.comment ?? '');
}

/** OpenCode's own additions, such as a mentioned file's text, are `synthetic`, and a plugin's status lines are `ignored`. */
const isShown = ({ synthetic, ignored }: Extract<Part, { type: 'text' }>): boolean => !synthetic && !ignored;

function isShellEscape(decoded: Decoded | undefined): boolean {
  const [part] = decoded?.parts ?? [];
  if (decoded?.message.type === 'synthetic') return decoded.message.text === SHELL_ESCAPE;
  return part?.type === 'text' && part.synthetic === true && part.text === SHELL_ESCAPE;
}

/** A broken stream that is retried goes on in the next message. */
function endingOf({ error, retry }: Response): 'interrupted' | 'error' | undefined {
  if (error?.name === 'MessageAbortedError' || error?.type === 'aborted') return 'interrupted';
  return error && !retry ? 'error' : undefined;
}

function reasonOf({ name, type = name, data, status = data?.statusCode, message }: Failure): NoticeEntry['reason'] {
  return REASONS.get(type) ?? errorReason(type, status, message ?? data?.message);
}

/** A response with nothing to show is still an entry if it cost tokens, so that totals stay right. */
function readResponse(
  id: string,
  timestamp: string | undefined,
  message: Response,
  decoded: Decoded,
  { bounds, reasoning: mayReason, isFollowed }: Context,
): Extract<Draft, { role: 'assistant' }> | undefined {
  const blocks = decoded.parts.filter(({ type }) => mayReason || type !== 'reasoning');
  const parts = blocks.slice(0, bounds.blocksPerEntry);
  const omitted: Omission[] | undefined = decoded.isPartial || parts.length < blocks.length ? ['blocks'] : undefined;
  const hasStopped = isFollowed || message.error !== undefined;
  const tools = parts.flatMap((part, index): DraftCall[] => {
    if (part.type !== 'tool') return [];
    const call = readCall(part, `${id}:${index}`);
    return [hasStopped && call.status === 'pending' ? { ...call, status: 'interrupted' } : call];
  });
  const text = joinBlocks(parts.flatMap((part) => (part.type === 'text' && isShown(part) ? part.text : [])));
  const reasoning = joinBlocks(parts.flatMap((part) => (part.type === 'reasoning' ? [part.text] : [])));
  const usage = usageOf(message);
  if (!text && !reasoning && !tools.length && !omitted && !usage) return undefined;

  const endsTurn = turnMarkOf(message, decoded.parts, isFollowed);
  const model = message.modelID ?? message.model?.id;
  return { id, role: 'assistant', timestamp, text, tools, model, usage, reasoning, omitted, endsTurn };
}

/** Whether the turn ends with this response, by the rule of OpenCode's own loop. Undefined where that does not tell. */
function turnMarkOf({ finish, error, retry }: Response, parts: Part[], isFollowed: boolean): boolean | undefined {
  // A notice follows an error that is not retried, and closes the turn.
  if (error) return retry ? false : undefined;
  // A response that never finished, and has another after it, is from a process that was killed.
  if (finish === undefined) return isFollowed ? undefined : false;
  const states = parts.flatMap((part) => (part.type === 'tool' ? part.state : []));
  // Some providers report `stop` for a response with calls, and OpenCode goes on all the same.
  if (states.length > 0) return states.some(stopsTurn);
  // Releases differ on whether they go on after `unknown`.
  return finish === 'unknown' ? undefined : finish !== 'tool-calls';
}

/** Our `output` includes reasoning. OpenCode's did too in 1.2, and no longer does by 1.4. Its `total` shows which. */
export function usageOf({ tokens = {} }: Pick<Response, 'tokens'>): Usage | undefined {
  const { total, input, output, reasoning = 0, cache } = tokens;
  const sumWithoutReasoning = (input ?? 0) + (output ?? 0) + (cache?.read ?? 0) + (cache?.write ?? 0);
  const uncounted = total === sumWithoutReasoning ? 0 : reasoning;
  return reported({
    input,
    output: output === undefined ? undefined : output + uncounted,
    cacheRead: cache?.read,
    cacheWrite: cache?.write,
  });
}
