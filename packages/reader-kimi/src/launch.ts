// Only the journal of a subagent's parent says which call launched it, and for what.
import type { AnyJournal, Journal, Launch, LaunchSearch, Located, Range } from '@turntail/core/jsonl';
import { rangeAround, type Scan, type TimedLog } from '@turntail/core/provider';
import { loose, text } from '@turntail/fields';
import * as z from 'zod/mini';
import type { KimiRecord } from './records.ts';
import { agentAt, agentIn, splitId } from './session.ts';
import { agentIdIn } from './tools.ts';

/** How far from the records of the subagent's first moment its launch is looked for. */
const REACH_BYTES = 1024 * 1024;

const Spawned = z.object({
  type: z.literal('subagent.spawned'),
  subagentId: z.string(),
  subagentName: text,
  parentToolCallId: text,
  description: text,
});
/** A call or its result. */
const ToolEvent = z.object({
  event: z.object({
    toolCallId: z.string(),
    args: loose(z.object({ description: text, subagent_type: text })),
    result: loose(z.object({ output: text })),
  }),
});

/** Finds the launch of a subagent. If it was resumed later, its first launch counts. */
export async function launch(
  { parent, journal, open }: LaunchSearch<unknown, Journal<KimiRecord>>,
  scan: Scan,
): Promise<Launch | undefined> {
  const { folder, name } = agentAt(journal.path);
  const createdAt = await creationTime(journal, scan);
  if (!folder || createdAt === undefined) return undefined;
  const [, parentName] = splitId(parent);
  const stored = await open(agentIn(folder, parentName).journal);
  const log: TimedLog<Located<object>> = {
    size: stored.size,
    before: (end) => stored.backward(scan, { end }),
    timeOf: ({ record }) => Object(record).time,
  };
  const range = await rangeAround(log, createdAt, REACH_BYTES);

  let spawned: z.infer<typeof Spawned> | undefined;
  let answeredCall: string | undefined;
  for await (const { record } of stored.backward(scan, range, name)) {
    const { data } = Spawned.safeParse(record);
    if (data?.subagentId === name) spawned = data;
    const event = ToolEvent.safeParse(record).data?.event;
    if (agentIdIn(event?.result?.output ?? '') === name) answeredCall = event?.toolCallId;
  }
  if (spawned) return { parentCall: spawned.parentToolCallId, title: spawned.description, agent: spawned.subagentName };
  // Before 2.1, only the call's result names the subagent.
  return answeredCall === undefined ? undefined : launchBy(answeredCall, stored, range, scan);
}

async function creationTime(journal: Journal<KimiRecord>, scan: Scan): Promise<number | undefined> {
  for await (const { record } of journal.forward(scan))
    return record.type === 'metadata' ? record.created_at : undefined;
  return undefined;
}

async function launchBy(parentCall: string, stored: AnyJournal<object>, range: Range, scan: Scan): Promise<Launch> {
  for await (const { record } of stored.backward(scan, range, parentCall)) {
    const { toolCallId, args } = ToolEvent.safeParse(record).data?.event ?? {};
    if (args && toolCallId === parentCall) return { parentCall, title: args.description, agent: args.subagent_type };
  }
  return { parentCall };
}
