import { isoTime } from '@turntail/core/provider';

/** The times of the earliest and the latest entry. Both are absent where the store has no times. */
export interface Span {
  startedAt?: string;
  endedAt?: string;
}

/** The span of one entry. */
export function spanAt(timestamp: string | undefined): Span {
  const time = isoTime(timestamp);
  return { startedAt: time, endedAt: time };
}

/** The span that takes in all of these. Entries can be out of order, as when a prompt was queued. */
export function joinSpans(spans: readonly Span[]): Span {
  const span: Span = {};
  for (const { startedAt, endedAt } of spans) {
    if (startedAt && !(span.startedAt && span.startedAt <= startedAt)) span.startedAt = startedAt;
    if (endedAt && !(span.endedAt && span.endedAt >= endedAt)) span.endedAt = endedAt;
  }
  return span;
}
