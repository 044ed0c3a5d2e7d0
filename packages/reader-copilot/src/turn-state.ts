// Copilot's own `turn_start` and `turn_end` enclose one request and its calls, so only what follows them tells if a turn is over.
import type { AnyJournal } from '@turntail/core/jsonl';
import { awaitsSubagent, quietScan, type Scan } from '@turntail/core/provider';
import { belongsTo } from './branch.ts';
import { typedIn } from './prompts.ts';
import { type CopilotRecord, type Event, isEvent } from './records.ts';

/** How far before a reply the launch of a background task is looked for. */
const MAX_LAUNCH_DISTANCE = 1024 * 1024;
/** The notifications that set the model to work. */
const WAKES = /^(?:agent|shell)_/;
/** A command that the model was waiting for when the person spoke. One that it started in the background may be a server. */
const MOVED_COMMAND = /^<command with shellId: (\S+) moved to background/;

/** What comes after an event: more of the model's `work`, the `end` of the turn, or only the end of a `request` so far. */
export type Later = 'work' | 'end' | 'request' | undefined;

/** What a position says comes after it. */
export const laterAt = (state: unknown): Later =>
  state === 'work' || state === 'end' || state === 'request' ? state : undefined;

/** What comes after the event before this one. */
export function laterBefore(event: Event, later: Later): Later {
  // Copilot starts a request before it stores the prompt that was typed during the last one.
  const work = later === 'end' ? later : 'work';
  switch (event.type) {
    case 'user.message':
      return typedIn(event) === undefined ? work : 'end';
    case 'assistant.message':
      return 'work';
    case 'assistant.turn_start':
      return work;
    case 'system.notification':
      return WAKES.test(event.data.kind.type) ? work : later;
    case 'assistant.turn_end':
      return later ?? 'request';
    case 'abort':
    case 'session.shutdown':
    case 'session.resume':
      return 'end';
    default:
      return later;
  }
}

/** Whether the newest turn has left a subagent or a command running, whose end will wake the model. */
export function awaitsTask(journal: AnyJournal<CopilotRecord>, scan: Scan, replyStart: number): Promise<boolean> {
  return awaitsSubagent(journal.backward(quietScan(scan)), ({ record, start }) => {
    if (replyStart - start > MAX_LAUNCH_DISTANCE) return { isTurnStart: true };
    if (record.type === 'subagent.completed' || record.type === 'subagent.failed') {
      return { reported: [record.data.toolCallId] };
    }
    if (record.type === 'subagent.started') {
      return record.data.executionMode === 'background' ? { launched: [record.data.toolCallId] } : undefined;
    }
    if (!isEvent(record) || !belongsTo(record, undefined)) return undefined;
    if (record.type === 'system.notification') return { reported: [`shell ${record.data.kind.shellId}`] };
    if (record.type === 'tool.execution_complete') {
      const shell = MOVED_COMMAND.exec(record.data.result?.content ?? '')?.[1];
      return shell === undefined ? undefined : { launched: [`shell ${shell}`] };
    }
    const isPrompt =
      record.type === 'user.message' && record.data.delivery !== 'steering' && typedIn(record) !== undefined;
    return { isTurnStart: isPrompt };
  });
}
