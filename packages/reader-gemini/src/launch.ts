// Only the log of a subagent's parent says what kind it is, and which call launched it.
import { dirname, join } from 'node:path';
import type { AnyJournal, Launch, LaunchSearch, Located } from '@turntail/core/jsonl';
import { rangeAround, type Scan, type TimedLog, titleSource } from '@turntail/core/provider';
import type { Facts } from './facts.ts';
import { mayHoldId } from './locate.ts';
import { argumentsIn, type Call, type GeminiRecord, messageIn } from './records.ts';

/** How far from the records of the subagent's first moment its launch is looked for. */
const REACH_BYTES = 1024 * 1024;

/** Finds the launch of a subagent. A call names its subagent once it has ended, and until then only has the same prompt. */
export async function launch(
  { parent, facts, sidecars, open }: LaunchSearch<Facts, AnyJournal<GeminiRecord>>,
  scan: Scan,
): Promise<Launch | undefined> {
  const { sessionId, startTime = '', prompt } = facts;
  const chats = dirname(dirname(sidecars.path));
  const logs = sidecars.folders(chats).filter(({ name }) => name.endsWith('.jsonl') && mayHoldId(name, parent));
  let running: Call | undefined;
  for (const { name } of logs) {
    const stored = await open(join(chats, name));
    const log: TimedLog<Located<object>> = {
      size: stored.size,
      before: (end) => stored.backward(scan, { end }),
      timeOf: ({ record }) => Date.parse(Object(record).timestamp),
    };
    const range = await rangeAround(log, Date.parse(startTime), REACH_BYTES);
    for await (const { record } of stored.backward(scan, range, '"agent_name"')) {
      for (const call of messageIn(record)?.toolCalls ?? []) {
        if (call?.agentId === sessionId) return launchBy(call);
        const isEarlier = call?.status === 'scheduled' && (call.timestamp ?? '') <= startTime;
        if (isEarlier && titleSource(argumentsIn(call.args)?.prompt ?? '') === prompt) running ??= call;
      }
    }
  }
  return launchBy(running);
}

const launchBy = (call: Call | undefined): Launch | undefined =>
  call && { parentCall: call.id, agent: argumentsIn(call.args)?.agent_name };
