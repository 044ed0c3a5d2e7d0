// Both generations store a thread as rows in order, each a message or a call, and keep apart how each turn ended.
import type { NoticeEntry } from '@turntail/core';
import {
  type Draft,
  type DraftCall,
  digest,
  notice,
  type Position,
  type Scan,
  type Step,
} from '@turntail/core/provider';
import { type Database, readBatches, type Snapshot } from '@turntail/sqlite';

/** A row, and what it means. */
export interface Item {
  id: string;
  timestamp?: string;
  /** Where it lies. A walk from there meets this row and all that share its place. */
  at: number;
  /** Whether no newer row is waiting for this one or an older one. */
  isSettled: boolean;
  turn?: string;
  /** `running`, `interrupted`, `error`, or any other word for a turn that is over. */
  turnState?: string;
  /** On the last row of a turn that failed: why, where the store says. */
  reason?: NoticeEntry['reason'];
  entry?: Draft;
}

/** An entry of one call. T3 Code does not record which calls came in one response. */
export const callEntry = ({ id, timestamp }: Pick<Item, 'id' | 'timestamp'>, call: DraftCall): Draft => ({
  id,
  role: 'assistant',
  timestamp,
  text: '',
  tools: [call],
});

/** The entry of a reply, or of reasoning. There is none before the first words arrive. */
export function replyEntry({ id, timestamp }: Pick<Item, 'id' | 'timestamp'>, text: string, isReasoning: boolean) {
  const words = isReasoning ? { text: '', reasoning: text } : { text };
  return /\S/.test(text) ? ({ id, role: 'assistant', timestamp, tools: [], ...words } satisfies Draft) : undefined;
}

/** Walks the items that `select` gives, newest first, and adds positions and the ends of turns. */
export async function* timeline<T extends Item>(
  database: Database,
  scan: Scan,
  from: Position | undefined,
  select: (snapshot: Snapshot, last: T | undefined) => Iterable<T>,
): AsyncGenerator<Step> {
  /** The turn whose end has been passed. */
  let entered = from?.state;
  let above: number | undefined;
  /** Whether the next entry ends its turn, if it is the last of one. */
  let endsTurn: boolean | undefined;
  let isNewest = from === undefined;

  for await (const item of readBatches(database, scan, select)) {
    const { id, timestamp, at, isSettled, turn, turnState, reason, entry } = item;
    // A walk that is resumed knows neither of these, so there is no position while the next entry depends on one.
    const isResumable = isSettled && endsTurn === undefined && !isNewest;
    if (isResumable && above !== undefined && at < above) yield { at, state: entered };
    if (at < (above ?? Infinity)) above = at;

    const isOver = turnState === undefined ? undefined : turnState !== 'running';
    if (turn !== undefined && digest(turn) !== entered) {
      entered = digest(turn);
      endsTurn = isOver || undefined;
      if (turnState === 'interrupted' || turnState === 'error') {
        yield { ...notice(turnState, `${id}:end`, timestamp), reason };
        isNewest = false;
      }
    }
    if (!entry) continue;
    if (isNewest && awaitsApproval(entry)) yield entry;
    else {
      const goesOn = entry.role === 'assistant' && isOver !== undefined;
      yield { ...withCallsSettled(entry, isOver), endsTurn: endsTurn ?? (goesOn ? false : undefined) };
    }
    endsTurn = undefined;
    isNewest = false;
  }
}

/** T3 Code ends the turn when a plan is proposed, and the person answers with their next prompt. */
const awaitsApproval = (entry: Draft): boolean =>
  entry.role === 'assistant' && entry.tools.some(({ proposal, status }) => proposal && status === 'pending');

/** An entry whose plan no longer awaits approval and, if its turn is over, in which no call can still end. */
function withCallsSettled(entry: Draft, isOver: boolean | undefined): Draft {
  if (entry.role !== 'assistant') return entry;
  const settle = (call: DraftCall): DraftCall => {
    if (call.status !== 'pending') return call;
    if (call.proposal) return { ...call, status: 'ok' };
    return isOver ? { ...call, status: 'interrupted' } : call;
  };
  return { ...entry, tools: entry.tools.map(settle) };
}
