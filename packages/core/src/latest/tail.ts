// What the end of a session says for its card. Each entry says a little, and what two runs of entries say can be joined.
// So a look at a session that has grown reads only what is new.
import { clipId } from '../clip/entry.ts';
import { oneLine } from '../clip/text.ts';
import { isoTime } from '../encoding/time.ts';
import { type Activity, activityAfter, awaitsPerson } from '../model/activity.ts';
import type { Latest } from '../model/session.ts';
import { cleanUsage } from '../model/usage.ts';
import type { Draft, DraftResponse } from '../provider/draft.ts';

const LINE_BYTES = 200;

/** What a run of entries says. It holds no more than a few lines of text. */
export interface Tail {
  /** From the newest entry that tells what the agent is doing. */
  state?: {
    activity: Activity;
    call?: PendingCall;
    /** Set if the turn is taken to be over only because nothing follows a reply. */
    isUnmarkedEnd?: boolean;
  };
  /** The newest turn's last entry, and how the turn ended if it is over with that. */
  last?: { id: string; at?: string; outcome: NonNullable<Latest['outcome']> };
  /** The newest turn's last reply. */
  reply?: string;
  /** The newest prompt. Null if the conversation was cleared after it. */
  turn?: { id: string; at?: string; prompt?: string } | null;
  model?: string;
  /** Null if the context was compacted or cleared after the last request. */
  context?: Latest['context'] | null;
  hasResponse?: boolean;
  /** Whether it has a response from before the newest prompt. The model and the context are looked for no further. */
  passesTurn?: boolean;
}

/** The call that is under way, or that the person has to answer. */
interface PendingCall {
  id: string;
  title?: string;
  waitingFor?: 'question' | 'plan';
}

/** A text as a card shows it. */
export const cardLine = (text: string | undefined): string | undefined => oneLine(text ?? '', LINE_BYTES) || undefined;

/** What one entry says. */
export function tailOf(entry: Draft): Tail {
  const activity = activityAfter(entry);
  const state = activity && { activity };
  const { id } = entry;
  const at = isoTime(entry.timestamp);
  if (entry.role === 'user') {
    // A turn that is over with its prompt got no answer, unless that was a shell escape.
    const outcome = entry.output === undefined && !entry.text.startsWith('!') ? 'interrupted' : 'finished';
    return { state, last: { id, at, outcome }, turn: { id, at, prompt: cardLine(entry.text) } };
  }
  if (entry.role === 'assistant') {
    const reply = cardLine(entry.text);
    const isCutShort = entry.tools.some(({ status }) => status === 'interrupted' || status === 'pending');
    return {
      state:
        activity === 'idle'
          ? { activity, isUnmarkedEnd: !entry.endsTurn }
          : activity && { activity, call: pendingCallOf(entry) },
      // A response that only cost tokens, as a compaction's does, must not make the turn end a second time.
      last: reply || entry.tools.length > 0 ? { id, at, outcome: isCutShort ? 'interrupted' : 'finished' } : undefined,
      reply,
      model: cardLine(entry.model),
      context: contextOf(entry),
      hasResponse: true,
    };
  }
  switch (entry.kind) {
    case 'interrupted':
      return { state, last: { id, at, outcome: 'interrupted' } };
    case 'error':
      return { state, last: { id, at, outcome: 'failed' } };
    case 'clear':
      return { state, turn: null, context: null };
    case 'compaction':
      return { state, context: null };
    default:
      return { state };
  }
}

function pendingCallOf({ id, tools }: DraftResponse): PendingCall | undefined {
  const asked = tools.find(awaitsPerson);
  const call = asked ?? tools.find(({ status }) => status === 'pending');
  return (
    call && {
      id: `${id} ${clipId(call.id)}`,
      title: cardLine(call.questions?.[0]?.question) ?? cardLine(call.title),
      waitingFor: asked && (asked.proposal ? 'plan' : 'question'),
    }
  );
}

function contextOf({ usage, contextWindow }: DraftResponse): Latest['context'] {
  const { input = 0, cacheRead = 0, cacheWrite = 0 } = cleanUsage(usage) ?? {};
  const used = input + cacheRead + cacheWrite;
  if (used === 0) return undefined;
  return Number.isSafeInteger(contextWindow) && Number(contextWindow) > 0 ? { used, window: contextWindow } : { used };
}

/** What a run of entries says together with the run before it. */
export function joinTails(newer: Tail, older: Tail): Tail {
  if (isComplete(newer)) return newer;
  const isInTurn = newer.turn === undefined;
  const own = isInTurn ? older : {};
  return {
    state: newer.state ?? older.state,
    last: newer.last ?? own.last,
    reply: newer.reply ?? own.reply,
    turn: isInTurn ? older.turn : newer.turn,
    model: newer.model ?? older.model,
    context: newer.context === undefined ? older.context : newer.context,
    hasResponse: newer.hasResponse || older.hasResponse,
    passesTurn: isInTurn ? older.passesTurn : older.hasResponse,
  };
}

/** Whether older entries have nothing to add. */
export function isComplete({ turn, model, context, passesTurn }: Tail): boolean {
  if (turn === undefined) return false;
  return turn === null || passesTurn === true || (model !== undefined && context !== undefined);
}
