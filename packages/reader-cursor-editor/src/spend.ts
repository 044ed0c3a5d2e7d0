import type { BilledRequest } from '@turntail/core/provider';
import type { Placed } from './branch.ts';
import { modelOf, usageOf } from './entries.ts';
import { PERSON } from './records.ts';

/**
 * What each turn of a chat was billed, from its bubbles, newest first. Older releases count tokens on some of a turn's
 * bubbles, and name the model on its prompt. A turn of a newer one is a request whose counts are unknown.
 */
export async function* requestsOf(bubbles: AsyncIterable<Placed>): AsyncGenerator<BilledRequest> {
  let counted: BilledRequest[] = [];
  let isAnswered = false;
  for await (const { id: key, bubble } of bubbles) {
    const { type, createdAt: at } = bubble;
    const usage = usageOf(bubble);
    if (usage) counted.push({ key, at, usage, model: modelOf(bubble) });
    if (type === PERSON) {
      if (isAnswered && counted.length === 0) counted.push({ key, at });
      for (const request of counted) yield { ...request, model: request.model ?? modelOf(bubble) };
      counted = [];
    }
    isAnswered = type !== PERSON;
  }
  yield* counted;
}
