// A step is one model response. Its events lie between a `step.begin` and a `step.end` that may never come.
import type { Block, ResponsePart, Settings } from '@turntail/core/provider';
import type { KimiRecord } from './records.ts';
import { checkOpen } from './refusals.ts';
import { startCall } from './tools.ts';

type Gathered = Pick<ResponsePart, 'blocks' | 'usage' | 'omitted'>;
type StepEvent = Extract<KimiRecord, { type: 'content.part' | 'tool.call' | 'step.end' }>;

/** Gathers the steps whose beginnings a walk backwards has yet to reach. */
export function openSteps({ bounds, reasoning }: Pick<Settings, 'bounds' | 'reasoning'>) {
  const steps = new Map<string, Gathered>();
  // The calls that are running at this point of the journal: their results were passed, or never written.
  const answered = new Set<string>();
  let unanswered = 0;
  const subagents = new Map<string, string>();

  function stepOf(uuid: string): Gathered {
    const step = steps.get(uuid) ?? { blocks: [] };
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
        stepOf(event.uuid).usage = usage && {
          input: usage.inputOther,
          output: usage.output,
          cacheRead: usage.inputCacheRead,
          cacheWrite: usage.inputCacheCreation,
        };
      } else if (event.type === 'tool.call') {
        const { toolCallId: id, name, args } = event;
        if (!answered.delete(id)) checkOpen(answered.size + ++unanswered, 'pending tool calls');
        prepend(event.stepUuid, { call: { ...startCall(id, name, args), subagent: subagents.get(id) } });
      } else {
        const { type, text = '', think = '' } = event.part;
        if (type === 'text') prepend(event.stepUuid, { text });
        if (type === 'think' && reasoning) prepend(event.stepUuid, { reasoning: think });
      }
    },
    /** Notes that a call which is still ahead has its result. */
    answer: (call: string): void => checkOpen(answered.add(call).size, 'pending tool calls'),
    /** Notes the session that a call which is still ahead has launched. Of a swarm's, the first counts. */
    launch: (call: string, session: string): void => checkOpen(subagents.set(call, session).size, 'pending tool calls'),
    /** All that a step holds, once its beginning is reached. */
    close(uuid: string): Gathered {
      const step = steps.get(uuid) ?? { blocks: [] };
      steps.delete(uuid);
      if (steps.size === 0) {
        answered.clear();
        subagents.clear();
        unanswered = 0;
      }
      return step;
    },
    /** Whether nothing that was passed is waiting for an earlier record. */
    isSettled: (): boolean => steps.size + subagents.size === 0,
  };
}
