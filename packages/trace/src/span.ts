import { isoTime } from '@turntail/core/provider';

/** The times of the earliest and the latest entry. Both are absent where the store has no times. */
export interface Span {
  startedAt?: string;
  endedAt?: string;
}

/** Widens a span to take in an entry's time. Entries can be out of order, as when a prompt was queued. */
export function widen(span: Span, timestamp: string | undefined): void {
  const time = isoTime(timestamp);
  if (!time) return;
  if (!span.startedAt || time < span.startedAt) span.startedAt = time;
  if (!span.endedAt || time > span.endedAt) span.endedAt = time;
}
