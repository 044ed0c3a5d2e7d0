// A subagent's header names its parent, but only the parent's log shows which call launched it.
import type { Launch, LaunchSearch, Located } from '@turntail/core/jsonl';
import { parseJson, rangeAround, type Scan, type TimedLog } from '@turntail/core/provider';
import * as z from 'zod/mini';
import { type Facts, windowBytes } from './facts.ts';
import { logBeside } from './locate.ts';
import type { Log } from './log.ts';
import { readResult } from './prompts.ts';
import { type DshRecord, decode } from './records.ts';
import { launchedBy } from './tools.ts';

/** The row that says that a call has begun to run. */
const Started = z.object({
  type: z.literal('tool/call'),
  time: z.number(),
  data: z.object({ callId: z.string(), arguments: z.string() }),
});
const Described = z.object({ description: z.string(), prompt: z.string() });

/**
 * Finds the launch of a subagent. A call in the background names it in its result. One in the foreground does not, so
 * it is the only call with the subagent's description that was running when the subagent was created.
 */
export async function launch(
  { parent, facts, journal, sidecars, open }: LaunchSearch<Facts, Log<DshRecord>>,
  scan: Scan,
): Promise<Launch | undefined> {
  const { header, label } = facts;
  const path = logBeside(journal.path, parent, sidecars.folders);
  if (!header || !path) return undefined;
  const stored = await open(path);
  const log: TimedLog<Located<object>> = {
    size: stored.size,
    before: (end) => stored.backward(scan, { end }),
    timeOf: ({ record }) => Object(record).time,
  };
  const range = await rangeAround(log, header.createdAt, windowBytes(path));

  /** The calls that had ended when the subagent was created. */
  const ended = new Set<string>();
  const running: string[] = [];
  for await (const { record } of stored.backward(scan, range, '"tool/')) {
    const row = decode(record, scan);
    if (row?.type === 'tool/result') {
      const { callId } = row.data.message.source;
      if (launchedBy(readResult(row.data).text) === header.id) return { parentCall: callId };
      if ((row.time ?? 0) < header.createdAt) ended.add(callId);
    }
    const { time = Infinity, data } = Started.safeParse(record).data ?? {};
    if (!data || time > header.createdAt || ended.delete(data.callId)) continue;
    const input = Described.safeParse(parseJson(data.arguments)).data;
    if (input && input.description === label) running.push(data.callId);
  }
  return running.length === 1 ? { parentCall: running[0] } : undefined;
}
