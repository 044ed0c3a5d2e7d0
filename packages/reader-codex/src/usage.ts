import type { Usage } from '@turntail/core';
import { addUsage, type Scan } from '@turntail/core/provider';
import { findRow, type History, LOOK_BACK_BYTES, type Row } from './history.ts';

/**
 * The tokens of a group. Current releases write one record for each response, and a running count too. Older ones write
 * only the count, and repeat it unchanged, so a count is used only if its total differs from the one before it.
 */
export async function usageOf(group: readonly Row[], history: History, scan: Scan): Promise<Usage | undefined> {
  const all = group.flatMap(({ record, at }) => (record.type === 'usage' ? [{ at, ...record }] : []));
  let counted = all.filter(({ total }) => total === undefined);
  if (counted.length === 0 && all[0]) {
    const before = (await findRow(history, scan, { end: all[0].at }, 'usage', '"token_'))?.record;
    const isCurrentRelease = before !== undefined && before.total === undefined;
    const totals = [isCurrentRelease ? all[0].total : before?.total, ...all.map(({ total }) => total)];
    counted = all.filter(({ total }, index) => total !== totals[index]);
  }
  return counted.reduce((sum: Usage | undefined, { usage }) => addUsage(sum, usage), undefined);
}

/** How many tokens the model can take in, as a group's running count has it. */
export function contextWindowOf(group: readonly Row[]): number | undefined {
  for (const { record } of group) if (record.type === 'usage' && record.contextWindow) return record.contextWindow;
  return undefined;
}

/** The model that a group's own records name. Older releases name it only in the context of the turn. */
export function modelOf(group: readonly Row[]): string | undefined {
  for (const { record } of group) if (record.type === 'usage' && record.model) return record.model;
  return undefined;
}

/** What a `turn_context` says about the responses after it. */
interface TurnContext {
  model?: string;
  cwd?: string;
  turn?: string;
}

/** Makes a look-up, for one walk, of the `turn_context` before a row. */
export function contextFinder(history: History, scan: Scan): (row: Row) => Promise<TurnContext | undefined> {
  let found: { at: number; record: TurnContext } | undefined;

  return async ({ at, record }) => {
    if (record.isBare) return undefined;
    if (!found || found.at >= at) {
      found = await findRow(history, scan, { start: at - LOOK_BACK_BYTES, end: at }, 'context', '"turn_context"');
    }
    return found?.record;
  };
}
