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
