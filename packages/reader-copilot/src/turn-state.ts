// Copilot's own `turn_start` and `turn_end` enclose one request and its calls, so only what follows them tells if a turn is over.
import { type AnyJournal, followsPrompt, type Marked } from '@turntail/core/jsonl';
import { awaitsSubagent, quietScan, type Scan } from '@turntail/core/provider';
import { belongsTo, type Older } from './branch.ts';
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

const isPrompt = (record: CopilotRecord): boolean =>
  record.type === 'user.message' &&
  belongsTo(record, undefined) &&
  record.data.delivery !== 'steering' &&
  typedIn(record) !== undefined;

/** The subagent or command that a record leaves running in the background. */
function launchIn(record: CopilotRecord): string | undefined {
  if (record.type === 'subagent.started') {
    return record.data.executionMode === 'background' ? record.data.toolCallId : undefined;
  }
  if (record.type !== 'tool.execution_complete' || !belongsTo(record, undefined)) return undefined;
  const shell = MOVED_COMMAND.exec(record.data.result?.content ?? '')?.[1];
  return shell && `shell ${shell}`;
}

const PROMPT: Marked<CopilotRecord> = { marker: 'user.message"', is: isPrompt };
const LAUNCH: Marked<CopilotRecord> = { marker: 'background', is: (record) => launchIn(record) !== undefined };

/** Whether a turn was under way after these events. Copilot stores no `abort` when its terminal is closed during one. */
export async function isUnderWay(older: Older): Promise<boolean> {
  for await (const { record } of older()) {
    if (!isEvent(record) || !belongsTo(record, undefined)) continue;
    switch (record.type) {
      case 'user.message':
      case 'assistant.turn_start':
        return true;
      case 'assistant.message': {
        const requests = record.data.toolRequests ?? [];
        return requests.length > 0 && !requests.some((request) => request?.name === 'task_complete');
      }
      case 'tool.execution_complete':
        if (record.data.error?.code === 'rejected') return false;
        break;
      case 'abort':
      case 'session.error':
      case 'session.context_cleared':
      case 'session.shutdown':
      case 'session.resume':
        return false;
    }
  }
  return false;
}

/** Whether the newest turn has left a subagent or a command running, whose end will wake the model. */
export async function awaitsTask(journal: AnyJournal<CopilotRecord>, scan: Scan, replyStart: number): Promise<boolean> {
  const range = { start: replyStart - MAX_LAUNCH_DISTANCE };
  if (!(await followsPrompt(journal, scan, range, { prompt: PROMPT, wanted: LAUNCH }))) return false;
  return awaitsSubagent(journal.backward(quietScan(scan)), ({ record, start }) => {
    if (start < range.start || isPrompt(record)) return { isTurnStart: true };
    if (record.type === 'subagent.completed' || record.type === 'subagent.failed') {
      return { reported: [record.data.toolCallId] };
    }
    if (record.type === 'system.notification' && belongsTo(record, undefined)) {
      return { reported: [`shell ${record.data.kind.shellId}`] };
    }
    const launched = launchIn(record);
    return launched ? { launched: [launched] } : undefined;
  });
}
