// What each record means.
import type { ToolCall } from '@turntail/core';
import type { AnyJournal, Located } from '@turntail/core/jsonl';
import {
  type Block,
  errorReason,
  type Lookback,
  notice,
  type Part,
  type Position,
  type Scan,
  withLookback,
} from '@turntail/core/provider';
import { activeBranch } from './branch.ts';
import { commandOf, isExpansion, promptOf } from './prompts.ts';
import type { QwenRecord } from './records.ts';
import { usageOf } from './spend.ts';
import { finishCall, startCall, statusOf } from './tools.ts';
import { type Later, positionAt, type Sequel, sequelAt } from './turn-state.ts';

type Older = Lookback<Located<QwenRecord>>['older'];

/** The `prompt_id` of the conversation's own requests has this. Those of a subagent or a summary do not. */
const MAIN_REQUEST = '########';
/** This command sets the model to work through records of its own. */
const GOAL = /^\/goal\s/;

/** The parts of a session, newest first. */
export async function* parts(
  journal: AnyJournal<QwenRecord>,
  scan: Scan,
  from: Position | undefined,
): AsyncGenerator<Part> {
  const reading = new Reading(await sequelAt(journal, scan, from));
  const records = withLookback(activeBranch(journal, scan, from), ({ start, end }) => end - start);
  for await (const { record: located, older } of records) {
    for (const part of await reading.partsOf(located.record, older)) yield part;
    yield positionAt(located.start, reading);
  }
}

/** What one walk knows of the records that it has passed. Core offers no position while a result awaits its call. */
class Reading implements Sequel {
  later: Later;
  isAwaiting: boolean;
  /** How the calls of the response that is still ahead ended. */
  #outcomes: ToolCall['status'][] = [];
  /** How long they took, by id. That is logged just before their results. */
  readonly #durations = new Map<string, number | undefined>();
  /** Counts responses. In a subagent's file, the records of one are joined by this. */
  #response = 0;

  constructor({ later, isAwaiting }: Sequel) {
    this.later = later;
    this.isAwaiting = isAwaiting;
  }

  partsOf(record: QwenRecord, older: Older): Part[] | Promise<Part[]> {
    if (record.type === 'assistant') return this.#responseParts(record);
    this.#response++;
    if (record.type === 'user') return this.#userParts(record, older);
    return record.type === 'tool_result' ? this.#resultParts(record) : this.#systemParts(record);
  }

  async #userParts(record: QwenRecord, older: Older): Promise<Part[]> {
    const prompt = promptOf(record);
    if (!prompt) {
      this.later = 'work';
      return [];
    }
    this.isAwaiting = false;
    const command = await commandBehind(record, older);
    this.later = command === undefined ? undefined : 'expansion';
    const { uuid: id, timestamp } = record;
    return [
      { role: 'user', id, timestamp, text: command ?? prompt.text, images: prompt.images, omitted: prompt.omitted },
    ];
  }

  #responseParts(record: QwenRecord): Part[] {
    const { uuid: id, timestamp, model, usageMetadata, contextWindowSize: contextWindow, isSidechain } = record;
    const blocks = (record.message?.parts ?? []).flatMap(({ text, thought, functionCall }, index): Block | [] => {
      if (functionCall) return { call: startCall(functionCall, `${id}:${index}`, record) };
      return text === undefined ? [] : thought ? { reasoning: text } : { text };
    });
    const [outcomes, later] = [this.#outcomes, this.later];
    const isInterrupted = outcomes.includes('interrupted') && later !== 'work';
    const hasCalls = blocks.some((block) => 'call' in block);
    // When the person refuses every call, Qwen stops without asking the model again.
    const isStopped =
      isInterrupted || later === 'end' || (outcomes.length > 0 && outcomes.every((is) => is === 'denied'));
    const endsTurn = later !== 'work' && (hasCalls ? isStopped : !this.isAwaiting);

    // A subagent's response is a record with its text and round, then one for each call.
    const key = isSidechain ? String(this.#response) : undefined;
    if (record.agentRound !== undefined) this.#response++;
    this.#outcomes = [];
    this.later = 'work';
    const usage = usageMetadata && usageOf(usageMetadata);
    // Where more records may follow, as in a subagent's file or a document that has no calls, only those tell.
    const isSure = hasCalls || later === 'work' || (!isSidechain && record.sessionId !== undefined);
    const response: Part = { role: 'response', key, id, timestamp, model, usage, contextWindow, blocks };
    if (isSure) response.endsTurn = endsTurn;
    return isInterrupted ? [notice('interrupted', `${id}:interrupted`, timestamp), response] : [response];
  }

  #resultParts(record: QwenRecord): Part[] {
    const { message, toolCallResult } = record;
    return (message?.parts ?? []).flatMap(({ functionResponse }): Part | [] => {
      const call = functionResponse?.id ?? toolCallResult?.callId;
      if (!functionResponse || call === undefined) return [];
      const { output, error } = functionResponse.response ?? {};
      const result = error ?? output ?? '';
      const status = statusOf(record, error !== undefined, result);
      // A call that a rule denies is an error to the model, which goes on.
      this.#outcomes.push(toolCallResult?.status === 'cancelled' ? status : 'ok');
      this.#durations.set(call, undefined);
      const finish = (started: ToolCall) => {
        const durationMs = toolCallResult?.durationMs ?? this.#durations.get(call);
        this.#durations.delete(call);
        return finishCall(
          { ...started, status, durationMs: status === 'denied' ? undefined : durationMs },
          record,
          result,
        );
      };
      return { role: 'result', call, bytes: result.length, finish };
    });
  }

  #systemParts(record: QwenRecord): Part[] {
    const { uuid: id, timestamp, subtype, systemPayload: payload } = record;
    const { later } = this;
    const event = payload?.uiEvent;
    if (event?.call_id !== undefined && this.#durations.has(event.call_id) && event.subagent_name === undefined) {
      this.#durations.set(event.call_id, event.duration_ms);
    }
    if (event?.['event.name'] === 'qwen-code.api_error' && event.prompt_id?.includes(MAIN_REQUEST)) {
      const reason = errorReason(event.status_code, event.error_type, event.error_message);
      this.later = 'work';
      return [{ ...notice('error', id, timestamp), reason, endsTurn: later !== 'work' }];
    }
    if (subtype === 'turn_result' || subtype === 'goal_turn_end') this.later ??= 'end';
    if (subtype === 'chat_compression') return [notice('compaction', id, timestamp)];

    const text = commandOf(record);
    if (text === undefined) return [];
    const isGoal = later === 'work' && GOAL.test(text);
    if (isGoal) this.isAwaiting = false;
    if (later === 'expansion' || isGoal) this.later = undefined;
    if (later === 'expansion' || payload?.sentToModel || payload?.hiddenInvocation) return [];
    return [isGoal ? { role: 'user', id, timestamp, text } : { role: 'notice', kind: 'command', id, timestamp, text }];
  }
}

/** What was typed, if a prompt is the expansion of a custom command. */
async function commandBehind(prompt: QwenRecord, older: Older): Promise<string | undefined> {
  for await (const { record } of older()) {
    if (record.type !== 'system' || record.subtype === 'rewind') break;
    const command = commandOf(record);
    if (command !== undefined) return isExpansion(prompt, record) ? command : undefined;
  }
  return undefined;
}
