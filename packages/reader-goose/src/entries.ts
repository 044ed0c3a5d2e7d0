// What messages mean, in the database and in the older files.
import {
  type Block,
  digest,
  errorReason,
  imageFields,
  isoTime,
  notice,
  type Part,
  type ResponsePart,
} from '@turntail/core/provider';
import { withOlder } from '@turntail/sqlite';
import { marksCompaction, promptText, quotesError, repeatsPrompt, textOf } from './injected.ts';
import { isForPerson, type Message, millisecondsOf, usageOf } from './records.ts';
import { callOf, finish, imageOf } from './tools.ts';

/** A message, its position and its size. */
export interface Stored {
  message: Message;
  at: number;
  bytes: number;
}

const COMMAND = /^(\/[\w:.-]+(\s|$)|Please compact this conversation$)/;

/** The parts of some messages, both newest first. */
export async function* partsOf(messages: AsyncIterable<Stored>, contextWindow?: number): AsyncGenerator<Part> {
  /** Names the response that is being put together. Its oldest message changes it. */
  let responses = 0;
  let isAnswered = false;
  for await (const [{ message, at, bytes }, older] of withOlder(messages)) {
    if (!isAnswered && older && answersCommand(message, older.message)) {
      isAnswered = true;
      continue;
    }
    const id = idOf(message);
    const timestamp = isoTime(millisecondsOf(message.created));
    if (isAnswered) {
      yield { role: 'notice', kind: 'command', id, timestamp, text: textOf(message), endsTurn: true };
    } else if (message.metadata?.userVisible === false || (older && repeatsPrompt(message, older.message))) {
      if (marksCompaction(message)) yield notice('compaction', id, timestamp);
    } else if (message.role === 'user') {
      yield* userParts(message, id, timestamp, bytes);
    } else {
      yield* responseParts(message, { role: 'response', id, timestamp, key: String(responses), contextWindow });
      if (!continuesResponse(message)) responses++;
    }
    isAnswered = false;
    yield { at };
  }
}

/** A row's number changes at each compaction, and old rows have no id or share one. So an id also takes in how it starts. */
function idOf({ id, role, created, content: [first] }: Message): string {
  const start = first && ('id' in first ? first.id : JSON.stringify(first).slice(0, 200));
  return `${id ?? role}:${digest(`${created} ${start}`).slice(0, 8)}`;
}

/** Whether Goose itself answered a command. A compaction hides every earlier message from the model too, so that is not enough. */
function answersCommand(answer: Message, asked: Message): boolean {
  const { agentVisible, inference, usage } = answer.metadata ?? {};
  if (answer.role !== 'assistant' || agentVisible !== false || inference || usage) return false;
  const hasCalls = answer.content.some(({ type }) => type === 'toolRequest');
  return !hasCalls && asked.metadata?.agentVisible === false && COMMAND.test(promptText(asked));
}

/** Goose stores each call after a response's first as a message of its own, which repeats the thinking. */
function continuesResponse({ content }: Message): boolean {
  const call = content.find((block) => block.type === 'toolRequest');
  return (call?._meta?.['goose.toolCall.providerIndex'] ?? 0) > 0;
}

function userParts(message: Message, id: string, timestamp: string | undefined, bytes: number): Part[] {
  const { content } = message;
  const results = content
    .filter((block) => block.type === 'toolResponse')
    .map((result): Part => ({ role: 'result', call: result.id, bytes, finish: (call) => finish(call, result) }));
  const text = promptText(message);
  const pictures = content.filter((block) => block.type === 'image').filter(isForPerson);
  const documents = content.some(({ type }) => type === 'document') ? (['attachment'] as const) : [];
  if (!text && pictures.length + documents.length === 0) return results;
  const { images, omitted } = imageFields(pictures.map(imageOf));
  return [{ role: 'user', id, timestamp, text, images, omitted: [...omitted, ...documents] }, ...results];
}

function responseParts(message: Message, head: Omit<ResponsePart, 'blocks'>): Part[] {
  const { content, metadata: { inference, usage } = {} } = message;
  const failed = (...clues: (string | undefined)[]): Part => ({
    ...notice('error', `${head.id}:error`, head.timestamp),
    reason: errorReason(...clues),
  });
  if (quotesError(message)) return [failed(textOf(message))];

  const isContinued = continuesResponse(message);
  const blocks = content.flatMap((block): Block | [] => {
    if (block.type === 'toolRequest') return { call: callOf(block) };
    if (block.type === 'text') return isForPerson(block) ? { text: block.text } : [];
    if (block.type === 'thinking' && !isContinued) return { reasoning: block.thinking ?? '' };
    return block.type === 'reasoning' && !isContinued ? { reasoning: block.text ?? '' } : [];
  });
  const errors = content.flatMap((block) => {
    if (block.type === 'contextLengthExceeded') return failed(block.type);
    return block.type === 'error' ? failed(block.kind, block.message) : [];
  });
  // Releases that record no `inference` can store a response's text apart from its calls.
  const endsTurn = inference && !blocks.some((block) => 'call' in block) ? true : undefined;
  const model = inference?.resolvedModel ?? inference?.requestedModel;
  return [...errors.slice(0, 1), { ...head, blocks, model, usage: usageOf(usage), endsTurn }];
}
