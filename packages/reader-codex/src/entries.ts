import type { Bounds, NoticeEntry, Omission } from '@turntail/core';
import {
  type Block,
  type DraftPrompt,
  imageFields,
  isRelative,
  notice,
  type Part,
  type Position,
  type Scan,
} from '@turntail/core/provider';
import { activeBranch } from './branch.ts';
import { goalCommand, hasShellEvent } from './commands.ts';
import { editsIn } from './edits.ts';
import type { History, Row } from './history.ts';
import { Outcomes } from './outcomes.ts';
import { type Group, groupsOf } from './responses.ts';
import { isInternal } from './rollout.ts';
import { continuationFinder, findTurnStart, hasRunningSubagent } from './turn-state.ts';
import { contextFinder, contextWindowOf, modelOf, usageOf } from './usage.ts';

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
    const context = ownModel && !blocks.some(editsRelativePath) ? undefined : await contextOf(first);
    let endsTurn: boolean | undefined;
    if (hasEnded) {
      // Only paginated rollouts record that a subagent has finished.
      const mayAwaitSubagent = isNewest && record.ordinal !== undefined;
      endsTurn = !(mayAwaitSubagent && (await hasRunningSubagent(history, scan, at)));
    } else if (await turnGoesOn(group, context?.turn)) endsTurn = false;
    // A response with nothing to show makes no entry, so the end passes on to the entry before it.
    if (blocks.some(isShown) || Object.values(usage ?? {}).some(Boolean)) hasEnded = false;
    const model = ownModel ?? context?.model;
    let contextWindow = contextWindowOf(group);
    // The count that has the window is written only once the response's calls have ended.
    if (isNewest && usage) contextWindow ??= (await findTurnStart(history, scan, at))?.record.contextWindow;
    const placed = blocks.map((block) => inDirectory(context?.cwd, block));
    return { role: 'response', id, timestamp: record.timestamp, blocks: placed, usage, model, contextWindow, endsTurn };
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

const editsRelativePath = (block: Block): boolean =>
  'call' in block && (block.call.edits ?? []).some(({ path, to = path }) => isRelative(path) || isRelative(to));

/** A thread can move, so a patch's paths start from the directory of its own turn. */
const inDirectory = (cwd: string | undefined, block: Block): Block =>
  'call' in block && block.call.edits ? { call: { ...block.call, edits: editsIn(cwd, block.call.edits) } } : block;

async function promptOf({ id, at, record }: Row, history: History, scan: Scan): Promise<DraftPrompt | undefined> {
  if (record.type !== 'prompt' && record.type !== 'review' && record.type !== 'goal') return undefined;
  if (isInternal(history.segments[0].rollout.meta)) return undefined;
  const text = record.type === 'goal' ? await goalCommand(record, at, history, scan) : record.text;
  const sent = record.type === 'prompt' ? record : undefined;
  const { images, omitted: unread } = imageFields(sent?.images);
  const omitted: Omission[] = sent?.hasAttachment ? [...unread, 'attachment'] : unread;
  if (!text && !images && omitted.length === 0) return undefined;
  return { id, role: 'user', timestamp: record.timestamp, text, images, omitted };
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
      if (record.failure) notices.push({ ...notice(record.failure, id, timestamp), reason: record.reason });
      continue;
    }
    // A failure can be stored both as an event and on the end of its turn.
    const later = notices.at(-1);
    if (record.kind === 'error' && later?.kind === 'error') {
      later.reason ??= record.reason;
      continue;
    }
    if (record.isCopy && (await hasShellEvent(history, scan, at))) continue;
    const { kind, text, reason, output } = record;
    notices.push({ id, role: 'notice', kind, timestamp, text, reason, output });
  }
  return notices;
}
