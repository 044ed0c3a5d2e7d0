import type { NoticeEntry } from '../model/entry.ts';

/** Our own wording for what happened. An agent's wording can quote a provider's error or a summary. */
export const NOTICE_TEXT = {
  compaction: 'Conversation compacted',
  clear: 'Conversation cleared',
  interrupted: 'Interrupted',
  error: 'The model request failed',
} as const satisfies Record<Exclude<NoticeEntry['kind'], 'command'>, string>;

/** A notice in our fixed wording. */
export function notice(kind: keyof typeof NOTICE_TEXT, id: string, timestamp?: string): NoticeEntry {
  return { id, role: 'notice', kind, timestamp, text: NOTICE_TEXT[kind] };
}

/** What an error's message or type says, for each cause. A specific cause comes first: a full context is also a bad request. */
const REASON_WORDINGS = [
  ['context', /context.?(length|window|limit|overflow)|prompt is too long|too many (input )?tokens|maximum context/i],
  ['rate_limit', /rate.?limit|usage.?limit|too many requests|quota|resource.?exhausted|hit your .{0,20}limit|\b429\b/i],
  [
    'auth',
    /\bauth(_|\b)|authenticat|credential|unauthori[sz]ed|api.?key|\/login|log(ged)? ?in\b|token.{0,20}(expired|revoked)|\b40[13]\b/i,
  ],
  ['overloaded', /overloaded|at capacity|high demand|service.?unavailable|\b(503|529)\b/i],
] as const;

const REASON_OF_STATUS: Record<number, NoticeEntry['reason']> = {
  401: 'auth',
  403: 'auth',
  429: 'rate_limit',
  503: 'overloaded',
  529: 'overloaded',
};

/** A cause is named near the start of a message, and the rest may quote the request. */
const MESSAGE_START = 1000;

/**
 * Our word for why a request to a model failed. Give what the store has, the most reliable first: an HTTP status, the
 * error's type, its message. With none of them, the cause is unknown.
 */
export function errorReason(...clues: (string | number | undefined)[]): NoticeEntry['reason'] {
  const known = clues.filter((clue) => clue !== undefined && clue !== '');
  for (const clue of known) {
    const start = String(clue).slice(0, MESSAGE_START);
    const reason =
      typeof clue === 'number' ? REASON_OF_STATUS[clue] : REASON_WORDINGS.find(([, words]) => words.test(start))?.[0];
    if (reason) return reason;
  }
  return known.length > 0 ? 'other' : undefined;
}
