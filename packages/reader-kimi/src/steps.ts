// A step is one model response. Its events lie between a `step.begin` and a `step.end` that may never come.
import type { UserEntry } from '@turntail/core';
import type { Block, ResponsePart, Settings } from '@turntail/core/provider';
import { type KimiRecord, usageOf } from './records.ts';
import { checkOpen } from './refusals.ts';
import { startCall } from './tools.ts';
import { stepEndsTurn } from './turn-state.ts';

/** What a step holds. */
interface Gathered extends Pick<ResponsePart, 'blocks' | 'usage' | 'omitted' | 'endsTurn'> {
  /** What the person typed while refusing its calls, newest first. */
  feedback: UserEntry[];
  /** One of its calls has no result. */
  isRunning?: boolean;
}
/** Words typed while refusing a call of some tool. */
type Feedback = { tool: string; entry: UserEntry };

type StepEvent = Extract<KimiRecord, { type: 'content.part' | 'tool.call' | 'step.end' }>;

/** Gathers the steps whose beginnings a walk backwards has yet to reach. */
export function openSteps({ bounds, reasoning }: Pick<Settings, 'bounds' | 'reasoning'>) {
  const steps = new Map<string, Gathered>();
  // The calls that are running at this point of the journal: their results were passed, or never written.
  const answered = new Map<string, Feedback | undefined>();
  let unanswered = 0;
  const subagents = new Map<string, string>();
  /** The plan that the person was asked to approve. Its call has no copy of it, and is written only after the answer. */
  let offer: { call: string; plan: string } | undefined;

  function stepOf(uuid: string): Gathered {
    const step = steps.get(uuid) ?? { blocks: [], feedback: [] };
    checkOpen(steps.set(uuid, step).size, 'open steps');
    return step;
  }

  function prepend(uuid: string, block: Block): void {
    const step = stepOf(uuid);
    if (step.blocks.unshift(block) <= bounds.blocksPerEntry) return;
    step.blocks.pop();
    step.omitted = ['blocks'];
  }

  return {
    get size() {
      return steps.size;
    },
    add(event: StepEvent): void {
      if (event.type === 'step.end') {
        const { usage } = event;
        const step = stepOf(event.uuid);
        step.endsTurn = stepEndsTurn(event);
        step.usage = usage && usageOf(usage);
      } else if (event.type === 'tool.call') {
        const { toolCallId: id, name, args } = event;
        const step = stepOf(event.stepUuid);
        const feedback = answered.get(id);
        if (feedback?.tool === name) checkOpen(step.feedback.push(feedback.entry), 'refused tool calls');
        if (!answered.delete(id)) {
          step.isRunning = true;
          checkOpen(answered.size + ++unanswered, 'pending tool calls');
        }
        prepend(event.stepUuid, { call: { ...startCall(id, name, args), subagent: subagents.get(id) } });
      } else {
        const { type, text = '', think = '' } = event.part;
        if (type === 'text') prepend(event.stepUuid, { text });
        if (type === 'think' && reasoning) prepend(event.stepUuid, { reasoning: think });
      }
    },
    /** Notes that a call which is still ahead has its result. */
    answer: (call: string, feedback?: Feedback): void =>
      checkOpen(answered.set(call, feedback).size, 'pending tool calls'),
    /** Notes the plan that a call of the enclosing step offers. */
    offerPlan(call: string, plan: string): void {
      offer = { call, plan };
    },
    /** Notes the session that a call which is still ahead has launched. Of a swarm's, the first counts. */
    launch: (call: string, session: string): void => checkOpen(subagents.set(call, session).size, 'pending tool calls'),
    /** All that a step holds, once its beginning is reached. */
    close(uuid: string): Gathered {
      const step = steps.get(uuid) ?? { blocks: [], feedback: [] };
      steps.delete(uuid);
      if (offer) {
        const { call: id, plan } = offer;
        const written = step.blocks.flatMap((block) => ('call' in block && block.call.id === id ? block.call : []))[0];
        const input = typeof written?.input === 'object' ? { ...written.input, plan } : { plan };
        const call = startCall(id, 'ExitPlanMode', input);
        if (written) Object.assign(written, call);
        else step.blocks.push({ call });
        offer = undefined;
      }
      if (steps.size === 0) {
        answered.clear();
        subagents.clear();
        unanswered = 0;
      }
      return step;
    },
    /** Whether nothing that was passed is waiting for an earlier record. */
    isSettled: (): boolean => steps.size + subagents.size === 0 && !offer,
  };
}
