import type { Bounds, NoticeEntry, UserEntry } from '@turntail/core';
import { type Block, notice, type Part, type Position, type Scan } from '@turntail/core/provider';
import { activeBranch } from './branch.ts';
import { goalCommand, hasShellEvent } from './commands.ts';
import type { History, Row } from './history.ts';
import { Outcomes } from './outcomes.ts';
import { type Group, groupsOf } from './responses.ts';
import { isInternal } from './rollout.ts';
import { continuationFinder, hasRunningSubagent } from './turn-state.ts';
import { contextFinder, modelOf, usageOf } from './usage.ts';

/** What the conversation's records mean, newest first. */
export async function* parts(history: History, bounds: Bounds, scan: Scan, from?: Position): AsyncGenerator<Part> {
  const outcomes = new Outcomes(scan, bounds.recordBytes);
  const contextOf = contextFinder(history, scan);
  const turnGoesOn = continuationFinder(history, scan);
  /** Whether the walk has passed the end of a turn, and not yet the last entry of that turn. */
  let hasEnded = false;
  /** Whether no prompt or response follows. Only then does it matter that a subagent is still running. */
  let isNewest = from === undefined;

  async function responseOf(group: Group): Promise<Part | undefined> {
    const first = group.find(({ record }) => !(record.type === 'ending' && record.isAnonymous)) ?? group[0];
    const { id, at, record } = first;
    const blocks = outcomes.blocksOf(group);
    const usage = await usageOf(group, history, scan);
    if (blocks.length === 0 && !usage) return undefined;

    const ownModel = modelOf(group);
    const context = ownModel ? undefined : await contextOf(first);
    let endsTurn: boolean | undefined;
    if (hasEnded) {
      // Only paginated rollouts record that a subagent has finished.
      const mayAwaitSubagent = isNewest && record.ordinal !== undefined;
      endsTurn = !(mayAwaitSubagent && (await hasRunningSubagent(history, scan, at)));
    } else if (await turnGoesOn(group, context?.turn)) endsTurn = false;
    // A response with nothing to show makes no entry, so the end passes on to the entry before it.
    if (blocks.some(isShown) || Object.values(usage ?? {}).some(Boolean)) hasEnded = false;
    const model = ownModel ?? context?.model;
    return { role: 'response', id, timestamp: record.timestamp, blocks, usage, model, endsTurn };
  }

  for await (const rows of groupsOf(activeBranch(history, scan, from?.at), bounds.recordBytes)) {
    const prompt = await promptOf(rows[0], history, scan);
    if (prompt) {
      yield hasEnded ? { ...prompt, endsTurn: true } : prompt;
      hasEnded = false;
      isNewest = false;
    } else {
      for (const group of outcomes.separateEventCalls(rows).reverse()) {
        hasEnded ||= group.some(({ record }) => record.type === 'end');
        const notices = await noticesOf(group, history, scan);
        if (notices.some(({ kind }) => kind === 'interrupted')) isNewest = false;
        const response = await responseOf(group);
        if (response) isNewest = false;
        // A notice that closes a turn without a response, such as a `!` command, is that turn's last entry.
        const closing = hasEnded ? notices.find(({ kind }) => kind !== 'compaction') : undefined;
        if (closing) hasEnded = false;
        if (closing?.kind === 'command') closing.endsTurn = true;
        for (const each of notices) yield each;
        if (response) yield response;
      }
    }
    // A walk that resumed here would know nothing of an outcome or an end that still waits for its entry.
    if (outcomes.isSettled && !hasEnded) yield { at: rows[0].at };
  }
}

const isShown = (block: Block): boolean => 'call' in block || ('text' in block && /\S/.test(block.text));

async function promptOf({ id, at, record }: Row, history: History, scan: Scan): Promise<UserEntry | undefined> {
  if (record.type !== 'prompt' && record.type !== 'review' && record.type !== 'goal') return undefined;
  if (isInternal(history.segments[0].rollout.meta)) return undefined;
  const text = record.type === 'goal' ? await goalCommand(record, at, history, scan) : record.text;
  const omitted = record.type === 'prompt' ? record.omitted : undefined;
  return text || omitted ? { id, role: 'user', timestamp: record.timestamp, text, omitted } : undefined;
}

/** The notices of a group, newest first. */
async function noticesOf(group: Group, history: History, scan: Scan): Promise<NoticeEntry[]> {
  const notices: NoticeEntry[] = [];
  for (const { id: rowId, at, record } of group.toReversed()) {
    if (record.type !== 'end' && record.type !== 'notice') continue;
    // The row may also be the first of a response that has only usage, which takes the row's own id.
    const id = `${rowId}:notice`;
    const { timestamp } = record;
    if (record.type === 'end') {
      if (record.failure) notices.push(notice(record.failure, id, timestamp));
      continue;
    }
    // A failure can be stored both as an event and on the end of its turn.
    if (record.kind === 'error' && notices.at(-1)?.kind === 'error') continue;
    if (record.isCopy && (await hasShellEvent(history, scan, at))) continue;
    notices.push({ id, role: 'notice', kind: record.kind, timestamp, text: record.text });
  }
  return notices;
}
