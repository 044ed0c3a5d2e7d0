// What one message means.
import type { Omission, ToolCall, Usage } from '@turntail/core';
import { type Draft, isoTime, joinBlocks, notice, type Settings } from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import type { Decoded } from './decode.ts';
import type { Message, Part } from './records.ts';
import type { StoredMessage } from './rows.ts';
import { readCall } from './tools.ts';

type Response = Extract<Message, { type: 'assistant' }>;

/** 1.x stores a `!` command as this hidden prompt, then a response with one call. */
const SHELL_ESCAPE = 'The following tool was executed by the user';
/** Unlike a refusal with feedback, this one ends the turn. */
const REFUSAL = 'The user rejected permission to use this specific tool call.';
const IDLE_ENDINGS = new Map<string | undefined, 'interrupted' | 'error'>([
  ['interrupted', 'interrupted'],
  ['failed', 'error'],
]);

/** What a message's meaning depends on, besides itself. */
export interface Context extends Pick<Settings, 'bounds' | 'reasoning'> {
  /** Whether a later response shows that this one has stopped. A later prompt does not: it may be queued. */
  isFollowed: boolean;
  /** The message before it. */
  previous(): Decoded | undefined;
}

/** A message's entries, newest first: at most a notice of how it ended, and itself. */
export function entriesOf({ id, row }: StoredMessage, decoded: Decoded, context: Context): Draft[] {
  const { message } = decoded;
  const timestamp = typeof row.time_created === 'number' ? isoTime(row.time_created) : undefined;
  const command = (text: string): Draft[] => [{ id, role: 'notice', kind: 'command', timestamp, text: `!${text}` }];

  switch (message.type) {
    case 'user': {
      const { text, omitted } = readPrompt(decoded);
      return text || omitted ? [{ id, role: 'user', timestamp, text, omitted }] : [];
    }
    case 'assistant': {
      const ending = endingOf(message);
      const notices = ending ? [notice(ending, `${id}:end`, timestamp)] : [];
      if (message.summary) return !ending && message.finish ? [notice('compaction', id, timestamp)] : notices;
      const response = readResponse(id, timestamp, message, decoded, context);
      const [call] = response?.tools ?? [];
      if (call?.name === 'bash' && !response?.usage && isShellEscape(context.previous())) return command(call.title);
      return response ? [...notices, response] : notices;
    }
    case 'shell':
      return command(message.command);
    case 'compaction':
      return message.status === 'running' || message.status === 'failed' ? [] : [notice('compaction', id, timestamp)];
    case 'idle': {
      // A turn can stop between responses, and then only this row says so.
      const ending = IDLE_ENDINGS.get(message.outcome);
      const previous = ending && context.previous()?.message;
      return !ending || (previous?.type === 'assistant' && endingOf(previous)) ? [] : [notice(ending, id, timestamp)];
    }
    default:
      return [];
  }
}

/** What the person typed and attached. OpenCode's own additions, such as a mentioned file's text, are synthetic. */
export function readPrompt({ message, parts, isPartial }: Decoded): { text: string; omitted?: Omission[] } {
  if (message.type !== 'user') return { text: '' };
  const files = [...(message.files ?? []), ...parts.filter((part) => part.type === 'file')];
  const omitted = new Set<Omission>(files.map(({ mime }) => (mime?.startsWith('image/') ? 'image' : 'attachment')));
  if (isPartial) omitted.add('blocks');
  return { text: message.text ?? textOf(parts), omitted: omitted.size ? [...omitted] : undefined };
}

const textOf = (parts: Part[]): string =>
  joinBlocks(parts.flatMap((part) => (part.type === 'text' && !part.synthetic && !part.ignored ? [part.text] : [])));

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
  const tools = parts.flatMap((part, index): ToolCall[] => {
    if (part.type !== 'tool') return [];
    const call = readCall(part.callID ?? part.id ?? `${id}:${index}`, part.tool ?? part.name ?? 'unknown', part.state);
    return [hasStopped && call.status === 'pending' ? { ...call, status: 'interrupted' } : call];
  });
  const text = textOf(parts);
  const reasoning = joinBlocks(parts.flatMap((part) => (part.type === 'reasoning' ? [part.text] : [])));
  const usage = usageOf(message);
  if (!text && !reasoning && !tools.length && !omitted && !usage) return undefined;

  const isLast = message.finish !== undefined && (!tools.length || tools.some(({ output }) => output === REFUSAL));
  const endsTurn = hasStopped ? undefined : isLast;
  const model = message.modelID ?? message.model?.id;
  return { id, role: 'assistant', timestamp, text, tools, model, usage, reasoning, omitted, endsTurn };
}

/** OpenCode counts reasoning apart from output. */
function usageOf({ tokens = {} }: Response): Usage | undefined {
  const { input, output, reasoning = 0, cache } = tokens;
  return reported({
    input,
    output: output === undefined ? undefined : output + reasoning,
    cacheRead: cache?.read,
    cacheWrite: cache?.write,
  });
}
