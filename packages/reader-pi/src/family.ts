// For readers of other agents that store Pi's entries. Their packages can have a native module, which this one must not.
import type { DraftCall, Part, Position, Scan, ToolTable } from '@turntail/core/provider';
import { partsOf } from './entries.ts';
import { decode } from './records.ts';
import { finishCall, startCall, TOOLS } from './tools.ts';

/**
 * Makes the function that says what one of Pi's entries means, newest part first. `tools` adds to Pi's own. The function
 * takes the stored object, and the offsets between which it lies.
 */
export function piMeaning(
  tools: ToolTable,
): (value: object, range: { start: number; end: number }, scan: Scan) => Exclude<Part, Position>[] {
  const table = { ...TOOLS, ...tools };
  const start = (id: string, name: string, input: unknown): DraftCall => startCall(id, name, input, table);
  return (value, { start: at, end }, scan) => {
    const record = decode(value, scan);
    return record ? partsOf({ record, start: at, end }, { isNewest: false }, { startCall: start, finishCall }) : [];
  };
}
