import { HistoryError } from '@turntail/core';
import { type Position, quietScan, type Scan, type Settings, type Step } from '@turntail/core/provider';
import { withOlder } from '@turntail/sqlite';
import * as z from 'zod/mini';
import { decode } from './decode.ts';
import { entriesOf } from './entries.ts';
import { messagesOf, type Source } from './rows.ts';

/** A position's state: a message, how many of its entries are passed, and whether a response follows it. */
const State = z.tuple([z.string(), z.number(), z.boolean()]);
/** No message has more entries. */
const ALL = 2;

/** A session's entries, newest first, with a position after each. */
export async function* walk(source: Source, settings: Settings, scan: Scan, from?: Position): AsyncGenerator<Step> {
  const state = State.safeParse(from?.state).data;
  if (from && !state) throw new HistoryError('cursor_invalid', 'This cursor is not one of OpenCode’s. Start again.');
  let [start, passed = 0, isFollowed = false] = state ?? [];

  for await (const [stored, older] of withOlder(messagesOf(source, scan, start))) {
    const decoded = decode(stored, passed ? quietScan(scan) : scan);
    const previous = () => older && decode(older, quietScan(scan));
    const entries = decoded ? entriesOf(stored, decoded, { ...settings, isFollowed, previous }) : [];
    const position = (count: number): Position => ({ at: stored.at, state: [stored.id, count, isFollowed] });

    for (const [index, entry] of entries.entries()) {
      if (index < passed) continue;
      yield entry;
      if (index + 1 < entries.length) yield position(index + 1);
    }
    isFollowed ||= decoded?.message.type === 'assistant';
    if (passed < ALL) yield position(ALL);
    passed = 0;
  }
}
