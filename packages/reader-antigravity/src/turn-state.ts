// Whether the turn is over with a response.
import { awaitsSubagent, parseJson, type SubagentNews } from '@turntail/core/provider';
import type { Call, Step } from './records.ts';
import { OUTCOMES } from './tools.ts';

const SENDER = /\bsender=(\S+)/g;

/** Whether the turn ends with this step, where that can be told. `older` is the steps before it, newest first. */
export async function turnMarkOf(step: Step, older: AsyncIterable<{ step?: Step }>): Promise<boolean | undefined> {
  if (step.type !== 'response') return undefined;
  const outcome = OUTCOMES[step.status];
  // Text is stored while it is being generated, before any call that follows it.
  if (outcome === undefined) return false;
  // The model goes on from its calls unless they are stopped, which their outcomes show.
  if (outcome !== 'ok' || !step.calls.every(handsBack)) return undefined;
  return !(await awaitsSubagent(older, (record) => record.step && newsIn(record.step)));
}

/** The editor's model gives its final reply as a call, which returns control to the person unless it says to go on. */
const handsBack = ({ name, arguments: json }: Call): boolean =>
  name === 'notify_user' && Object(parseJson(json)).ShouldAutoProceed !== true;

/** A subagent always runs in the background, and reports in a system message. */
function newsIn(step: Step): SubagentNews | undefined {
  if (step.type === 'prompt') return { isTurnStart: true };
  if (step.type === 'tool') return { launched: step.subagents };
  if (step.type !== 'message') return undefined;
  const reported = [...step.text.matchAll(SENDER)].flatMap(([, id]) => id ?? []);
  // A message that names no sender may be any subagent's report, so nothing before it is taken to be running.
  return { reported, isTurnStart: reported.length === 0 };
}
