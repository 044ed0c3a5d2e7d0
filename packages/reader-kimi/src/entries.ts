import type { NoticeEntry, UserEntry } from '@turntail/core';
import type { Located } from '@turntail/core/jsonl';
import {
  type Block,
  isoTime,
  notice,
  type Part,
  parseJson,
  type ResponsePart,
  type Scan,
  type Settings,
} from '@turntail/core/provider';
import { readContent, readPrompt, readShellEscape } from './messages.ts';
import type { KimiRecord, Message, Result } from './records.ts';
import { openSteps } from './steps.ts';
import { finishWith, startCall } from './tools.ts';

type Shown = UserEntry | NoticeEntry | ResponsePart;

/** What the records after an entry's first one say about it. */
interface Sequel {
  model?: string;
  /** How its turn ended. Protocol 1.4 has only the request to cancel, which lies inside the step that it stops. */
  ended?: { reason?: string; time?: number };
  cancelled?: { reason: 'cancelled'; time?: number };
}

const ENDINGS = new Map<string | undefined, 'interrupted' | 'error'>([
  ['cancelled', 'interrupted'],
  ['failed', 'error'],
]);

/** What the records of the active branch mean, newest first. `sessionOf` gives the session id of an agent. */
export async function* parts(
  branch: AsyncIterable<Located<KimiRecord>>,
  settings: Settings,
  sessionOf: (agent: string) => string,
  scan: Scan,
): AsyncGenerator<Part> {
  const steps = openSteps(settings);
  let sequel: Sequel = {};

  function* show(entry: Shown, at: number): Generator<Part> {
    const ending = sequel.ended ?? sequel.cancelled;
    const kind = ENDINGS.get(ending?.reason);
    if (kind) yield { ...notice(kind, `${entry.id}:end`, isoTime(ending?.time)), endsTurn: true };
    yield ending ? { ...entry, endsTurn: true } : entry;
    sequel = {};
    if (steps.isSettled()) yield { at };
  }

  for await (const { record, start, end } of branch) {
    const { time } = record;
    const resultOf = (call: string, result: Result): Part => ({
      role: 'result',
      call,
      bytes: end - start,
      finish: finishWith(result, sessionOf),
    });

    switch (record.type) {
      case 'context.append_message': {
        const { role, id = `@${start}`, toolCallId, content, isError } = record.message;
        const entry = entryOf(record.message, id, isoTime(time));
        if (entry) yield* show(entry, start);
        else if (role === 'tool' && toolCallId) yield resultOf(toolCallId, { output: content, isError });
        break;
      }
      case 'step.begin': {
        const { uuid: id } = record;
        yield* show({ role: 'response', id, timestamp: isoTime(time), model: sequel.model, ...steps.close(id) }, start);
        break;
      }
      case 'step.end':
        sequel.cancelled = undefined;
        steps.add(record);
        break;
      case 'content.part':
      case 'tool.call':
        steps.add(record);
        break;
      case 'tool.result':
        steps.answer(record.toolCallId);
        yield resultOf(record.toolCallId, record.result);
        break;
      case 'subagent.spawned':
        if (record.parentToolCallId && record.subagentId) {
          steps.launch(record.parentToolCallId, sessionOf(record.subagentId));
        }
        break;
      case 'context.apply_compaction':
      case 'context.clear':
        yield* show(
          notice(record.type === 'context.clear' ? 'clear' : 'compaction', `@${start}`, isoTime(time)),
          start,
        );
        break;
      case 'llm.request':
        sequel.model = record.model;
        break;
      case 'turn.cancel':
        if ((record.target ?? 'active') === 'active') sequel.cancelled = { reason: 'cancelled', time };
        break;
      case 'turn.ended':
        sequel = { ended: record };
    }
  }
  // Kimi too leaves out the events of a step that never began.
  if (steps.size > 0) scan.note('orphan_step');
}

function entryOf(message: Message, id: string, timestamp?: string): Shown | undefined {
  const prompt = readPrompt(message);
  if (prompt?.text || prompt?.omitted) return { role: 'user', id, timestamp, ...prompt };
  const command = readShellEscape(message);
  if (command) return { role: 'notice', kind: 'command', id, timestamp, text: command };
  // A response can also be stored whole. With an origin, it is a hook's or a summary rather than the model's.
  if (message.role !== 'assistant' || message.origin) return undefined;
  const calls = (message.toolCalls ?? []).map(
    (call): Block => ({ call: startCall(call.id, call.name, parseJson(call.arguments) ?? call.arguments) }),
  );
  return { role: 'response', id, timestamp, blocks: [{ text: readContent(message.content).text }, ...calls] };
}
