import { HistoryError } from '@turntail/core';
import {
  awaitsSubagent,
  type Position,
  quietScan,
  type Scan,
  type Settings,
  type Step,
  withLookback,
} from '@turntail/core/provider';
import * as z from 'zod/mini';
import type { Agent } from './agents.ts';
import { decode } from './decode.ts';
import { entriesOf } from './entries.ts';
import { type Child, link, unlinkedIn } from './launches.ts';
import type { StoredMessage } from './rows.ts';
import { mayHaveNews, newsIn } from './subagents.ts';

/** One session's records, wherever they are kept. */
export interface Conversation {
  agent: Agent;
  /** Its messages, newest first, from its end or from the one with this id, without what is undone. */
  messages(scan: Scan, from?: string): AsyncIterable<StoredMessage>;
  /** Its subagents, where a call may not name its own. */
  children?(scan: Scan): Promise<Child[]>;
}

/** A position's state: a message, how many of its entries are passed, and whether a response follows it. */
const State = z.tuple([z.string(), z.number(), z.boolean()]);
/** No message has more entries. */
const ALL = 2;

const sizeOf = ({ row, parts }: StoredMessage): number =>
  parts.reduce((size, { data }) => size + `${data}`.length, `${row.data}`.length);

/** A session's entries, newest first, with a position after each. */
export async function* walk(
  conversation: Conversation,
  settings: Settings,
  scan: Scan,
  from?: Position,
): AsyncGenerator<Step> {
  const { agent } = conversation;
  const state = State.safeParse(from?.state).data;
  if (from && !state)
    throw new HistoryError('cursor_invalid', `This cursor is not one of ${agent.name}’s. Start again.`);
  let [start, passed = 0, isFollowed = false] = state ?? [];

  const readNews = (stored: StoredMessage) => {
    const decoded = mayHaveNews(stored) ? decode(stored, quietScan(scan), agent) : undefined;
    return decoded && newsIn(decoded);
  };

  for await (const lookback of withLookback(conversation.messages(scan, start), sizeOf)) {
    const stored = lookback.record;
    const decoded = decode(stored, passed ? quietScan(scan) : scan, agent);
    const launches = unlinkedIn(decoded);
    if (launches.length > 0) link(launches, (await conversation.children?.(scan)) ?? []);
    const previous = () => lookback.previous && decode(lookback.previous, quietScan(scan), agent);
    const entries = decoded ? entriesOf(stored, decoded, { ...settings, isFollowed, previous }) : [];
    const position = (count: number): Position => ({ at: stored.at, state: [stored.id, count, isFollowed] });

    for (const [index, entry] of entries.entries()) {
      if (index < passed) continue;
      if (entry.endsTurn && (await awaitsSubagent(lookback.older(), readNews))) entry.endsTurn = false;
      yield entry;
      if (index + 1 < entries.length) yield position(index + 1);
    }
    isFollowed ||= decoded?.message.type === 'assistant';
    if (passed < ALL) yield position(ALL);
    passed = 0;
  }
}
