// Qwen Code marks no end of a turn. It stores a response whole, so one without calls is the last unless something wakes the model.
import type { Located } from '@turntail/core/jsonl';
import { awaitsSubagent } from '@turntail/core/provider';
import { promptOf } from './prompts.ts';
import { displayIn, type QwenRecord } from './records.ts';

const REPORTED_CALL = /<tool-use-id>([^<\n]{1,200})<\/tool-use-id>/g;

/** What comes after a record: more of the model's `work`, the `end` of the turn, or a command's `expansion`. */
export type Later = 'work' | 'end' | 'expansion' | undefined;

/** What a position says comes after it. */
export const laterAt = (state: unknown): Later =>
  state === 'work' || state === 'end' || state === 'expansion' ? state : undefined;

/** Whether the turn has launched a background subagent that has not reported. `older` is the records before a reply. */
export const awaitsBackground = (older: AsyncIterable<Located<QwenRecord>>): Promise<boolean> =>
  awaitsSubagent(older, ({ record }) => {
    const { type, subtype, message, toolCallResult: result } = record;
    if (subtype === 'notification') {
      const reports = (message?.parts ?? []).flatMap(({ text = '' }) => [...text.matchAll(REPORTED_CALL)]);
      return { reported: reports.flatMap(([, call]) => call ?? []) };
    }
    if (type === 'user') return { isTurnStart: subtype === undefined && promptOf(record) !== undefined };
    const isLaunch = result?.status === 'success' && displayIn(result.resultDisplay)?.executionMode === 'background';
    return isLaunch && result.callId ? { launched: [result.callId] } : undefined;
  });
