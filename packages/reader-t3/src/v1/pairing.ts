// A call has a row when it starts, one for each update and one when it ends, and is shown once, from the last.
// Late builds give those rows an id. In earlier ones they share only a type and, at best, a line of detail.

import { text } from '@turntail/fields';
import * as z from 'zod/mini';

/** What a row says about the call that it belongs to. */
export const Label = z.object({
  id: text,
  itemType: text,
  detail: text,
  toolName: text,
  codexType: text,
  subagent: text,
});
export type Label = z.infer<typeof Label>;

/** Claude's updates have no id until they have a result, but have the same detail as their completion. */
const detailKey = ({ itemType, detail }: Label): string => `${itemType} ${detail}`;

function isStartOf(start: Label, call: Label): boolean {
  if (start.id !== undefined && call.id !== undefined) return start.id === call.id;
  // A command of Codex is known from its start, which tells parallel ones apart.
  return start.itemType === call.itemType && (call.codexType !== 'commandExecution' || start.detail === call.detail);
}

/** The calls that a walk backwards has shown, and whose first rows are still ahead. */
export function shownCalls() {
  let waiting: Label[] = [];
  const ids = new Set<string | undefined>();
  const details = new Set<string>();

  function clear(): void {
    waiting = [];
    ids.clear();
    details.clear();
  }

  return {
    clear,
    isSettled: (): boolean => waiting.length === 0,
    add(call: Label): void {
      waiting.push(call);
      ids.add(call.id);
      details.add(detailKey(call));
    },
    /** Whether a later row has shown this row's call. */
    has: (row: Label): boolean => (row.id === undefined ? details.has(detailKey(row)) : ids.has(row.id)),
    /** Takes the call that a start belongs to, and says whether there was one. */
    takeStart(start: Label): boolean {
      const index = waiting.findLastIndex((call) => isStartOf(start, call));
      if (index < 0) return false;
      waiting.splice(index, 1);
      if (waiting.length === 0) clear();
      return true;
    },
  };
}
