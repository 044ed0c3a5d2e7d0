import type { Bounds } from '@turntail/core';
import { notice, type Part, type Position, type Scan } from '@turntail/core/provider';
import { activeBranch } from './branch.ts';
import type { History, Row } from './history.ts';
import { Outcomes } from './outcomes.ts';
import { groupsOf } from './responses.ts';
import { modelFinder, usageOf } from './usage.ts';

/** What the conversation's records mean, newest first. */
export async function* parts(history: History, bounds: Bounds, scan: Scan, from?: Position): AsyncGenerator<Part> {
  const outcomes = new Outcomes(scan, bounds.recordBytes);
  const modelOf = modelFinder(history, scan);

  for await (const group of groupsOf(activeBranch(history, scan, from?.at), bounds.recordBytes)) {
    const [{ id, at, record }] = group;
    const { timestamp } = record;
    if (record.type === 'prompt') {
      const { text, hasImage } = record;
      if (text || hasImage) yield { id, role: 'user', timestamp, text, omitted: hasImage ? ['image'] : undefined };
    } else {
      for (const row of group.toReversed()) for (const part of noticesOf(row)) yield part;
      const blocks = outcomes.blocksOf(group);
      const usage = await usageOf(group, history, scan);
      const endsTurn = group.some((row) => row.record.type === 'end') || undefined;
      if (blocks.length > 0 || usage) {
        yield { role: 'response', id, timestamp, blocks, usage, model: await modelOf(group), endsTurn };
      }
    }
    if (outcomes.isSettled) yield { at };
  }
}

function noticesOf({ id, record }: Row): Part[] {
  // The record may also be the first of a response that has only usage.
  const own = `${id}:notice`;
  const { timestamp } = record;
  if (record.type === 'notice') return [{ id: own, role: 'notice', kind: record.kind, timestamp, text: record.text }];
  return record.type === 'end' && record.failure ? [notice(record.failure, own, timestamp)] : [];
}
