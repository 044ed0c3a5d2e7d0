import type { NoticeEntry, UserEntry } from '@turntail/core';
import type { Journal } from '@turntail/core/jsonl';
import {
  type Block,
  type DraftPrompt,
  errorReason,
  imageFields,
  isoTime,
  notice,
  type Part,
  type Position,
  parseJson,
  type ResponsePart,
  type Scan,
  type Settings,
} from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import type { Attachments } from './attachments.ts';
import { activeBranch } from './branch.ts';
import { readContent, readPrompt, readShellEscape, readShellOutput } from './messages.ts';
import type { Failure, KimiRecord, Message, Result } from './records.ts';
import { openSteps } from './steps.ts';
import { feedbackIn, finishWith, type Surroundings, startCall } from './tools.ts';
import { awaitsTask } from './turn-state.ts';

type Shown = DraftPrompt | NoticeEntry | ResponsePart;

/** What the records after an entry's first one say about it. */
interface Sequel {
  model?: string;
  /** How its turn ended. Protocol 1.4 has only the request to cancel, which lies inside the step that it stops. */
  ended?: { reason?: string; time?: number; error?: Failure };
  cancelled?: { reason: 'cancelled'; time?: number };
  /** The mark of a later turn or step that shows nothing. It overrules the entry's own. */
  endsTurn?: boolean;
  /** How a `!` command ended. */
  commandEnd?: Pick<NoticeEntry, 'endsTurn' | 'output'>;
}

/** The origins of the turns that Kimi starts by itself. */
const WAKING = new Set<string | undefined>(['task', 'background_task', 'system_trigger', 'cron_job', 'retry']);

const ENDINGS = new Map<string | undefined, 'interrupted' | 'error'>([
  ['cancelled', 'interrupted'],
  ['failed', 'error'],
]);

/** What the records of the active branch mean, newest first. */
export async function* parts(
  journal: Journal<KimiRecord>,
  scan: Scan,
  from: Position | undefined,
  settings: Settings,
  surroundings: Surroundings,
): AsyncGenerator<Part> {
  const steps = openSteps(settings);
  let sequel: Sequel = {};
  let isNewest = !from;

  /** An entry with its turn's state, after what follows from it: how the turn was cut short, and words typed at its calls. */
  async function withSequel(entry: Shown, at: number, feedback: UserEntry[] = []): Promise<Part[]> {
    const ending = sequel.ended ?? sequel.cancelled;
    const kind = ENDINGS.get(ending?.reason);
    const own = ending ? true : entry.endsTurn;
    const shown: Shown[] = [...feedback, entry];
    if (kind) {
      const reason = kind === 'error' ? reasonOf(sequel.ended?.error) : undefined;
      shown.unshift({ ...notice(kind, `${entry.id}:end`, isoTime(ending?.time)), reason });
    }
    // Once something follows the entry, it is the last of its turn unless the person has typed more.
    if (kind || feedback.length > 0) entry.endsTurn = feedback.length === 0;

    const [newest = entry] = shown;
    let endsTurn = sequel.endsTurn ?? own;
    if (isNewest && endsTurn && !kind) endsTurn = !(await awaitsTask(journal, scan, at));
    newest.endsTurn = newest.role === 'user' ? endsTurn || undefined : endsTurn;

    // A response with nothing in it makes no entry, so the entry before it has to carry its mark.
    if (shown.length === 1 && isBlank(entry)) {
      sequel = { endsTurn };
      return shown;
    }
    sequel = {};
    isNewest = false;
    return steps.isSettled() ? [...shown, { at }] : shown;
  }

  for await (const { record, start, end } of activeBranch(journal, scan, from)) {
    const { time } = record;
    const resultOf = (call: string, result: Result): Part => ({
      role: 'result',
      call,
      bytes: end - start,
      finish: finishWith(result, surroundings),
    });

    switch (record.type) {
      case 'context.append_message': {
        const { role, id = `@${start}`, toolCallId, content, isError, origin } = record.message;
        const entry = entryOf(record.message, id, isoTime(time), surroundings.attachments);
        if (entry?.role === 'notice') Object.assign(entry, sequel.commandEnd);
        if (entry) yield* await withSequel(entry, start);
        else if (origin?.kind === 'shell_command')
          sequel.commandEnd = { endsTurn: true, output: readShellOutput(record.message) };
        else if (role === 'tool' && toolCallId) yield resultOf(toolCallId, { output: content, isError });
        break;
      }
      case 'step.begin': {
        const { uuid: id } = record;
        const { feedback, isRunning, ...step } = steps.close(id);
        // A step with no end is still being written, or its process was killed.
        const response: Shown = {
          role: 'response',
          id,
          timestamp: isoTime(time),
          model: sequel.model,
          endsTurn: false,
          ...step,
        };
        // A prompt after a call that is still running would mark that call as interrupted.
        yield* await withSequel(response, start, isNewest && isRunning && !sequel.ended ? [] : feedback);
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
      case 'tool.result': {
        const { toolCallId: call, result } = record;
        const { tool, text = '' } = feedbackIn(result) ?? {};
        const entry: UserEntry = { role: 'user', id: `@${start}`, timestamp: isoTime(time), text };
        steps.answer(call, tool && text.trim() ? { tool, entry } : undefined);
        yield resultOf(call, result);
        break;
      }
      case 'interaction.request': {
        const { kind, plan } = record.request?.display ?? {};
        if (kind === 'plan_review' && plan && record.toolCallId) steps.offerPlan(record.toolCallId, plan);
        break;
      }
      case 'subagent.spawned':
        if (record.parentToolCallId && record.subagentId) {
          steps.launch(record.parentToolCallId, surroundings.sessionOf(record.subagentId));
        }
        break;
      case 'context.apply_compaction':
      case 'context.clear':
        yield* await withSequel(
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
      case 'turn.prompt':
        if (isNewest && WAKING.has(record.origin?.kind)) sequel.endsTurn ??= sequel.ended !== undefined;
        break;
      case 'turn.ended':
        sequel = { ended: record, endsTurn: sequel.endsTurn };
    }
  }
  // Kimi too leaves out the events of a step that never began.
  if (steps.size > 0) scan.note('orphan_step');
}

const isBlank = (entry: Shown): boolean =>
  entry.role === 'response' &&
  !reported(entry.usage) &&
  entry.blocks.every((block) => 'text' in block && !block.text.trim());

const reasonOf = ({ code, details, message }: Failure = {}): NoticeEntry['reason'] =>
  errorReason(code, details?.statusCode, message);

function entryOf(
  message: Message,
  id: string,
  timestamp: string | undefined,
  attachments: Attachments,
): Shown | undefined {
  const prompt = readPrompt(message);
  if (prompt && (prompt.text || prompt.imageUrls.length > 0 || prompt.hasAttachment)) {
    const { images, omitted } = imageFields(prompt.imageUrls.map(attachments.image));
    return {
      role: 'user',
      id,
      timestamp,
      text: prompt.text,
      images,
      omitted: prompt.hasAttachment ? [...omitted, 'attachment'] : omitted,
    };
  }
  const command = readShellEscape(message);
  if (command) return { role: 'notice', kind: 'command', id, timestamp, text: command };
  // A response can also be stored whole. With an origin, it is a hook's or a summary rather than the model's.
  if (message.role !== 'assistant' || message.origin) return undefined;
  const calls = (message.toolCalls ?? []).map(
    (call): Block => ({ call: startCall(call.id, call.name, parseJson(call.arguments) ?? call.arguments) }),
  );
  return { role: 'response', id, timestamp, blocks: [{ text: readContent(message.content).text }, ...calls] };
}
