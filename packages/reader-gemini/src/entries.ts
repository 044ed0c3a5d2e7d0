// What each message means.
import type { NoticeEntry } from '@turntail/core';
import type { AnyJournal } from '@turntail/core/jsonl';
import {
  type Block,
  errorReason,
  joinBlocks,
  notice,
  type Part,
  type Position,
  type Scan,
  type Settings,
} from '@turntail/core/provider';
import { activeBranch, type Placed } from './branch.ts';
import { actOf } from './prompts.ts';
import { type GeminiRecord, type Message, textIn } from './records.ts';
import { SessionFolder } from './session-folder.ts';
import { usageOf } from './spend.ts';
import { feedbackIn, readCall } from './tools.ts';

/** What the agent writes as the model's reply to a compaction's summary. */
const SUMMARY_REPLY = 'Got it. Thanks for the additional context!';
/** What it writes as a reply where the model gave none. */
const FILLER = '[The previous response was interrupted before it completed.]';
const INTERRUPTS = new Set(['Request cancelled.', 'User cancelled the request.']);
/** Other errors are about commands and settings. */
const API_ERROR = '[API Error';

/** Whether the turn is over, where the hidden records after the newest entry so far tell. */
type EndsTurn = boolean | undefined;

/** The parts of a session, newest first. */
export async function* parts(
  journal: AnyJournal<GeminiRecord>,
  scan: Scan,
  from: Position | undefined,
  settings: Settings,
): AsyncGenerator<Part> {
  const folder = new SessionFolder(journal, scan, settings);
  let endsTurn: EndsTurn;

  for await (const placed of activeBranch(journal, scan, from)) {
    if (placed.isWithdrawnAfter) endsTurn ??= true;
    const meaning = await partsOf(placed, endsTurn, folder);
    if (meaning === 'continuation') endsTurn ??= false;
    else if (meaning.length > 0) {
      for (const part of meaning) yield part;
      endsTurn = undefined;
      if (placed.at !== undefined) yield { at: placed.at };
    }
  }
}

async function partsOf(placed: Placed, endsTurn: EndsTurn, folder: SessionFolder): Promise<Part[] | 'continuation'> {
  const { message, origin } = placed;
  const { id, timestamp, content } = message;
  if (message.type === 'user') return origin === 'copy' ? [] : userParts(message, endsTurn);
  if (message.type !== 'gemini') return [noticeOf(placed) ?? []].flat();

  if (typeof content !== 'string' && content !== undefined) {
    const text = textIn(content);
    // With a stamp, it is a later copy of that reply.
    if (text === SUMMARY_REPLY) return placed.isStamped ? [] : [notice('compaction', id, timestamp)];
    // In a file that was imported, a response that had been restated as parts has no other line.
    if (origin !== 'converted' || text === FILLER) return [];
  }
  return responseParts(placed, endsTurn, folder);
}

function userParts(message: Message, endsTurn: EndsTurn): Part[] | 'continuation' {
  const { id, timestamp } = message;
  const act = actOf(message);
  switch (act.kind) {
    case 'prompt': {
      const { text, images, omitted } = act;
      return [{ role: 'user', id, timestamp, text, images, omitted, endsTurn: endsTurn || undefined }];
    }
    case 'shell':
      return [{ role: 'notice', kind: 'command', id, timestamp, text: act.text, output: act.output, endsTurn: true }];
    case 'continuation':
      return 'continuation';
    case 'context':
      return [];
  }
}

function noticeOf({ message: { id, type, timestamp, content }, followsList }: Placed): NoticeEntry | undefined {
  const text = textIn(content);
  if (type === 'error') {
    return text.startsWith(API_ERROR) ? { ...notice('error', id, timestamp), reason: errorReason(text) } : undefined;
  }
  if (INTERRUPTS.has(text)) return notice('interrupted', id, timestamp);
  // In 0.47 the reply to the summary lies inside the list, and only this empty notice marks the compaction.
  return content === '' && followsList ? notice('compaction', id, timestamp) : undefined;
}

async function responseParts({ message, older }: Placed, marked: EndsTurn, folder: SessionFolder): Promise<Part[]> {
  const { id, timestamp, model, tokens, thoughts = [] } = message;
  const text = textIn(message.content);
  const reasoning = joinBlocks(
    thoughts.map(({ subject = '', description = '' }) => joinBlocks([subject, description])),
  );
  const stored = (message.toolCalls ?? []).filter((call) => call !== undefined);
  const blocks: Block[] = [{ reasoning }, { text }];
  for (const call of stored) blocks.push({ call: await readCall(call, folder, older) });

  // A subagent ends by calling a tool. A response with no text is one whose calls are not written yet.
  const isDone = stored.some(({ name, status }) => name === 'complete_task' && status === 'success');
  const endsTurn = isDone || (marked ?? (text === '' && stored.length === 0 ? false : undefined));
  const feedback = stored.flatMap((call): Part | [] => {
    const typed = feedbackIn(call);
    return typed ? { role: 'user', id: `${id}:${call.id}`, timestamp: call.timestamp, text: typed } : [];
  });
  const usage = tokens && usageOf(tokens);
  return [...feedback.reverse(), { role: 'response', id, timestamp, model, usage, blocks, endsTurn }];
}
