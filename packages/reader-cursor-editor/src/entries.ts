// What bubbles mean. One response of the model is spread over several: a thought, a text, and then one for each call.
import type { Usage } from '@turntail/core';
import { type Block, errorReason, isoTime, notice, type Part, type Position } from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import { withOlder } from '@turntail/sqlite';
import type { Placed } from './branch.ts';
import { isInjected } from './injected.ts';
import { type Bubble, PERSON } from './records.ts';
import type { Chat } from './sessions.ts';
import { callOf } from './tools.ts';

const ENDS_TURN = new Map<string | undefined, boolean>([
  ['generating', false],
  ['completed', true],
]);

/** The state of a position that a prompt follows. */
const BEFORE_PROMPT = 'prompt';

/**
 * The parts of the bubbles below a position, both newest first. The chat's status marks only the newest turn's end. An earlier
 * reply keeps that mark because a prompt follows it, so that a new turn changes no old entry.
 */
export async function* partsOf(bubbles: AsyncIterable<Placed>, chat: Chat, from: Position): AsyncGenerator<Part> {
  let endsTurn = from.at === Infinity ? ENDS_TURN.get(chat.status) : undefined;
  let isBeforePrompt = from.state === BEFORE_PROMPT;
  /** Names the response that is being put together. Its oldest bubble changes it. */
  let responses = 0;
  for await (const [{ at, id, bubble }, older] of withOlder(withoutPlaceholders(bubbles))) {
    const { text = '', errorDetails, images } = bubble;
    const timestamp = isoTime(bubble.createdAt);
    if (bubble.type !== PERSON) {
      if (errorDetails)
        yield { ...notice('error', `${id}:error`, timestamp), reason: errorReason(errorDetails.message) };
      const blocks = blocksOf(bubble, id);
      const isRunning = blocks.some((block) => 'call' in block && block.call.status === 'pending');
      const { contextWindow } = chat;
      const isLastReply = isBeforePrompt && text !== '' && !bubble.isThought && !bubble.toolFormerData;
      const mark = isRunning ? undefined : isLastReply || endsTurn;
      const key = String(responses);
      yield {
        role: 'response',
        id,
        timestamp,
        key,
        blocks,
        model: modelOf(bubble),
        usage: usageOf(bubble),
        contextWindow,
        endsTurn: mark,
      };
      if (!older || bubble.conversationSummary || !continues(bubble, older.bubble)) responses++;
    } else if (!isInjected(bubble)) {
      // Images lie in files outside the database.
      yield { role: 'user', id, timestamp, text, omitted: images?.length ? ['image'] : undefined };
    }
    if (bubble.conversationSummary) yield notice('compaction', `${id}:compaction`, timestamp);
    endsTurn = undefined;
    isBeforePrompt = bubble.type === PERSON && !isInjected(bubble);
    yield isBeforePrompt ? { at, state: BEFORE_PROMPT } : { at };
  }
}

async function* withoutPlaceholders(bubbles: AsyncIterable<Placed>): AsyncGenerator<Placed> {
  for await (const placed of bubbles) {
    const { text, thinking, toolFormerData, errorDetails, conversationSummary, images } = placed.bubble;
    const content = text || thinking || toolFormerData || errorDetails || conversationSummary || images?.length;
    if (content || usageOf(placed.bubble)) yield placed;
  }
}

/** Whether a bubble belongs to the same response as the one before it. */
function continues({ text, thinking, toolFormerData: call }: Bubble, older: Bubble): boolean {
  if (older.type === PERSON || older.errorDetails || thinking) return false;
  if (text) return !older.text && !older.toolFormerData;
  return !call || !older.toolFormerData || call.modelCallId === older.toolFormerData.modelCallId;
}

/** An empty block would count against the entry's bound, once for each call. */
function blocksOf({ text, isThought, thinking, toolFormerData: tool }: Bubble, id: string): Block[] {
  const blocks: Block[] = [];
  if (thinking?.text) blocks.push({ reasoning: thinking.text });
  if (text) blocks.push(isThought ? { reasoning: text } : { text });
  if (tool) blocks.push({ call: callOf(tool, id) });
  return blocks;
}

/** The model that a bubble names. `default` means that Cursor chose. */
export const modelOf = ({ modelInfo }: Bubble): string | undefined =>
  modelInfo?.modelName === 'default' ? undefined : modelInfo?.modelName;

/** A bubble's counts. Releases of 2026 always write zeros. */
export const usageOf = ({ tokenCount }: Bubble): Usage | undefined =>
  reported({ input: tokenCount?.inputTokens, output: tokenCount?.outputTokens });
