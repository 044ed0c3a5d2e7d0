// A subagent's conversation names its parent, and only the parent's steps say which call launched it.
import { dirname, join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { isPlainName } from '@turntail/core/jsonl';
import type { Description, Scan } from '@turntail/core/provider';
import type { SessionSource, Snapshot } from '@turntail/sqlite';
import { QUERIES } from './queries.ts';
import { decodeStep } from './records.ts';
import { agentTypeIn, startCall } from './tools.ts';

/** How many steps before a subagent's creation may hold its call. */
const REACH = 32;

type Launch = Pick<Description, 'parentCall' | 'agent'>;

/** The call that launched a subagent and the kind that it asked for, if the parent's database can be read. */
export async function findLaunch(
  { id, database, databases }: SessionSource<unknown>,
  { parent, createdAt = Infinity }: { parent?: string; createdAt?: number },
  scan: Scan,
): Promise<Launch | undefined> {
  if (!parent || !isPlainName(parent)) return undefined;
  try {
    const launcher = databases.at(join(dirname(database.path), `${parent}.db`));
    return await launcher.read(scan, (snapshot) => launchIn(snapshot, id, createdAt));
  } catch (error) {
    // The subagent's conversation is whole without it.
    if (error instanceof HistoryError) return undefined;
    throw error;
  }
}

function launchIn(snapshot: Snapshot, child: string, createdAt: number): Launch | undefined {
  let launch: { call: string; place: number } | undefined;
  let count = 0;
  for (const row of snapshot.rows(QUERIES.stepsBelow(snapshot), firstAfter(snapshot, createdAt))) {
    const step = decodeStep(row.step_payload);
    if (step?.type === 'tool' && step.subagents.includes(child)) {
      launch = { call: step.call, place: step.subagents.indexOf(child) };
    }
    const call = step?.type === 'response' ? step.calls.find(({ id }) => id === launch?.call) : undefined;
    if (launch && call) return { parentCall: call.id, agent: agentTypeIn(startCall(call), launch.place) };
    if (++count === REACH || snapshot.isFull) break;
  }
  return launch && { parentCall: launch.call };
}

/** The index of the first step that was created after a time. Steps are in that order, so it is found by halving. */
function firstAfter(snapshot: Snapshot, time: number): number {
  let [low, high] = [0, Math.min(Number(snapshot.row(QUERIES.lastIndex)?.at) + 1, 2 ** 32)];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const step = decodeStep(snapshot.row(QUERIES.stepsBelow(snapshot), middle + 1)?.step_payload);
    if ((step?.createdAt ?? 0) > time) high = middle;
    else low = middle + 1;
  }
  return low;
}
