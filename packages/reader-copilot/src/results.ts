// How a call ended is spread over events: its start, the answer to its request for permission, and its completion.
import type { Located } from '@turntail/core/jsonl';
import type { DraftCall, Lookback, Part } from '@turntail/core/provider';
import type { Older } from './branch.ts';
import { imagesIn } from './prompts.ts';
import type { CopilotRecord, EventOf, Request } from './records.ts';
import { feedbackIn, finishCall, isShown, type Outcome } from './tools.ts';

/** How far before its completion a `!` command is looked for. */
const MAX_COMMAND_DISTANCE = 1024 * 1024;

const STATUS_OF_CODE = new Map<string | undefined, Outcome['status']>([
  ['denied', 'denied'],
  ['rejected', 'denied'],
  ['interrupted', 'interrupted'],
]);

/** A call's ending, as far as the walk has read it. */
interface Ending extends Outcome {
  id: string;
  timestamp?: string;
  /** When it began to run. */
  began?: string;
  isRejected?: boolean;
  feedback?: string;
}

/** The endings that one backward walk has met, and whose calls are still ahead. */
export class Results {
  readonly #endings = new Map<string, Ending>();
  readonly #commands = new Map<string, { output: string; start: number }>();

  /** Whether the walk can be resumed at an offset. Core itself sees to that for the model's calls. */
  isSettledAt(offset: number): boolean {
    for (const [id, { start }] of this.#commands) if (start - offset > MAX_COMMAND_DISTANCE) this.#commands.delete(id);
    return this.#commands.size === 0;
  }

  /** Takes a completion. */
  async complete(event: EventOf<'tool.execution_complete'>, step: Lookback<Located<CopilotRecord>>): Promise<Part[]> {
    const { toolCallId, success, isUserRequested, result, error, shellExecution } = event.data;
    const text = result?.content ?? error?.message ?? '';
    if (isUserRequested) {
      this.#commands.set(toolCallId, { output: text, start: step.record.start });
      return [];
    }
    // The result of a call that is not shown would wait for it in vain.
    if (await isOfHiddenCall(toolCallId, step.older)) return [];
    return this.#hold(toolCallId, {
      id: event.id,
      timestamp: event.timestamp,
      status: success ? 'ok' : (STATUS_OF_CODE.get(error?.code) ?? 'error'),
      isRejected: error?.code === 'rejected',
      text,
      details: result?.detailedContent,
      exitCode: shellExecution?.exitCode,
      images: result?.binaryResultsForLlm && (await imagesIn(result.binaryResultsForLlm, step.older)),
    });
  }

  /** Takes the answer to a request for permission. A call that the person dismissed has no completion. */
  decide({ id, timestamp, data: { toolCallId = '', result } }: EventOf<'permission.completed'>): Part[] {
    const ending = this.#endings.get(toolCallId);
    if (result.kind !== 'cancelled' && !result.kind.startsWith('denied')) {
      if (ending) ending.began ??= timestamp;
      return [];
    }
    if (!ending) return toolCallId ? this.#hold(toolCallId, { id, timestamp, status: 'denied' }) : [];
    if (ending.status !== 'ok') Object.assign(ending, { status: 'denied', feedback: result.feedback });
    return [];
  }

  /** Takes the start of a call. One that needed permission began only when it got that. */
  begin({ timestamp, data }: EventOf<'tool.execution_start'>): void {
    const ending = this.#endings.get(data.toolCallId);
    if (ending) ending.began ??= timestamp;
  }

  /** What a `!` command printed, once it has ended. */
  outputOfCommand(id: string): string | undefined {
    const output = this.#commands.get(id)?.output;
    this.#commands.delete(id);
    return output;
  }

  /** Takes the calls of a response. `before` is the parts to yield before it: the words typed while refusing a call. */
  close(requests: readonly Request[]): { before: Part[]; isRejected: boolean } {
    const before: Part[] = [];
    let isRejected = false;
    for (const { toolCallId, name } of requests) {
      const ending = this.#endings.get(toolCallId);
      const text = ending && (ending.feedback || feedbackIn(name, ending));
      if (text) before.unshift({ role: 'user', id: ending.id, timestamp: ending.timestamp, text });
      isRejected ||= ending?.isRejected === true;
    }
    this.#endings.clear();
    return { before, isRejected };
  }

  #hold(call: string, ending: Ending): Part[] {
    this.#endings.set(call, ending);
    const finish = (started: DraftCall) => finishCall({ ...started, durationMs: durationOf(ending) }, ending);
    return [{ role: 'result', call, bytes: (ending.text?.length ?? 0) + (ending.details?.length ?? 0), finish }];
  }
}

async function isOfHiddenCall(id: string, older: Older): Promise<boolean> {
  for await (const { record } of older()) {
    if (record.type === 'tool.execution_start' && record.data.toolCallId === id) return !isShown(record.data.toolName);
  }
  return false;
}

/** A call that a resume closes has the time of the resume. */
function durationOf({ status, began = '', timestamp = '' }: Ending): number | undefined {
  const duration = Date.parse(timestamp) - Date.parse(began);
  return duration >= 0 && (status === 'ok' || status === 'error') ? duration : undefined;
}
