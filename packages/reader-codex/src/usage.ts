import type { Usage } from '@turntail/core';
import { addUsage, type Scan } from '@turntail/core/provider';
import { findRow, type History, type Row } from './history.ts';

/** How far before a response its turn's context is looked for. */
const CONTEXT_REACH = 1024 * 1024;

/**
 * The tokens of a group. Current releases write one record for each response, and a running count too. Older ones write
 * only the count, which they repeat unchanged, so it is believed only where its total has moved.
 */
export async function usageOf(group: readonly Row[], history: History, scan: Scan): Promise<Usage | undefined> {
  const all = group.flatMap(({ record, at }) => (record.type === 'usage' ? [{ ...record, at }] : []));
  let counted = all.filter(({ total }) => total === undefined);
  if (counted.length === 0 && all[0]) {
    const before = (await findRow(history, scan, { end: all[0].at }, 'usage', '"token_'))?.record;
    const isCurrentRelease = before !== undefined && before.total === undefined;
    const totals = [isCurrentRelease ? all[0].total : before?.total, ...all.map(({ total }) => total)];
    counted = all.filter(({ total }, index) => total !== totals[index]);
  }
  return counted.reduce((sum: Usage | undefined, { usage }) => addUsage(sum, usage), undefined);
}

/** Makes a look-up of the model behind each group of one walk. Older releases name it only at the start of a turn. */
export function modelFinder(history: History, scan: Scan): (group: [Row, ...Row[]]) => Promise<string | undefined> {
  let context: { at: number; model?: string } | undefined;

  return async (group) => {
    for (const { record } of group) if (record.type === 'usage' && record.model) return record.model;
    const [{ at, record }] = group;
    if (record.isBare) return undefined;
    if (!context || context.at >= at) {
      const found = await findRow(history, scan, { start: at - CONTEXT_REACH, end: at }, 'context', '"turn_context"');
      context = found && { at: found.at, model: found.record.model };
    }
    return context?.model;
  };
}
