import type { BilledRequest } from '@turntail/core/provider';
import type { Event } from './records.ts';

/** The request that an entry shows, on any branch. A fork and a rewind keep its id and time. A compaction has no counts. */
export function requestsOf({ id, timestamp: at, message }: Event): BilledRequest[] {
  if (message?.role !== 'assistant' || message.provider === 'openclaw') return [];
  const { model, usage } = message;
  return [{ key: `${id} ${at}`, at, model, usage, usd: usage?.cost?.total }];
}
