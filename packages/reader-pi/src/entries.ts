import type { NoticeEntry } from '@turntail/core';
import type { Journal, Located } from '@turntail/core/jsonl';
import {
  type Block,
  type DraftCall,
  type DraftPrompt,
  errorReason,
  type Leaf,
  notice,
  type Part,
  type Position,
  type ResponsePart,
  type ResultPart,
  type Scan,
  type Settings,
} from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import { activeBranch } from './branch.ts';
import { type ImageSource, readPrompt } from './prompts.ts';
import { type AssistantMessage, type Content, isBlank, type PiRecord, type ResultMessage } from './records.ts';
import { finishCall, startCall } from './tools.ts';
import { awaitsApproval, hasRunningSubagent, isEmpty, noteRecord, type Sequel } from './turn-state.ts';

/** What a record can mean. */
export type RecordPart = DraftPrompt | NoticeEntry | ResponsePart | ResultPart;

/** How one of Pi's family reads its records. */
interface Dialect<R> {
  /** What one record of the session at `path` means, newest part first. */
  meaning(located: Located<R>, sequel: Sequel, path: string, settings: Settings): RecordPart[];
  /** Whether the records before a user message show that the agent wrote it. */
  isInjected?(located: Located<R>, journal: Journal<R>, scan: Scan): Promise<boolean>;
}

/** How one of Pi's family starts and finishes a call, and finds an image. */
export interface Tools {
  startCall(id: string, name: string, input: unknown): DraftCall;
  finishCall(call: DraftCall, result: ResultMessage): DraftCall;
  imageOf?: ImageSource;
}

const ENDINGS = new Map<string | undefined, 'interrupted' | 'error'>([
  ['aborted', 'interrupted'],
  ['error', 'error'],
]);

/** Whether a turn is over after a response with this `stopReason` and no calls. */
const ENDS_TURN = new Map<string | undefined, boolean>([
  ['stop', true],
  ['length', true],
  ['toolUse', false],
  ['deferred', false],
]);

/** Makes a provider's `parts` from what each record of the active branch means. */
export const partsBy = <R extends PiRecord>({ meaning, isInjected }: Dialect<R>) =>
  async function* (
    journal: Journal<R>,
    scan: Scan,
    from: Position | undefined,
    leaf: Leaf,
    settings: Settings,
  ): AsyncGenerator<Part> {
    let sequel: Sequel = { isNewest: !from };
    for await (const located of activeBranch(journal, scan, from, leaf)) {
      const { record, position } = located;
      const isWake = isInjected && record.message?.role === 'user' && (await isInjected(located, journal, scan));
      noteRecord(sequel, isWake ? { ...record, signal: 'continues' } : record);
      // Without its result, the call that offers a plan stays pending.
      const parts = isWake || awaitsApproval(sequel, record) ? [] : meaning(located, sequel, journal.path, settings);

      const entry = parts.find((part) => part.role !== 'result');
      if (entry) {
        const isStop = entry.role === 'notice' && entry.kind === 'interrupted';
        if (!isStop) entry.endsTurn = sequel.endsTurn ?? entry.endsTurn;
        if (sequel.isNewest && entry.endsTurn)
          entry.endsTurn = !(await hasRunningSubagent(journal, scan, located.start, leaf));
        sequel = { isNewest: false, wasStopped: isStop && isBlank(record.message) };
      }
      for (const part of parts) yield part;
      if (position && isEmpty(sequel)) yield position;
    }
  };

/** What one record means. A relative passes its own tools. */
export function partsOf(
  { record, start, end }: Located<PiRecord>,
  sequel: Sequel,
  tools: Tools = { startCall, finishCall },
): RecordPart[] {
  const { id = `@${start}`, timestamp, message } = record;
  if (record.type === 'compaction') return [notice('compaction', id, timestamp)];
  // Pi stores such a command once it has finished and no turn is running.
  const command = (text: string, { output, truncated }: { output?: string; truncated?: boolean }): RecordPart[] => [
    {
      id,
      role: 'notice',
      kind: 'command',
      timestamp,
      text,
      output,
      omitted: truncated ? ['output'] : undefined,
      endsTurn: true,
    },
  ];

  switch (message?.role) {
    case 'user': {
      const { text, images, omitted } = readPrompt(message.content, tools.imageOf);
      return text || images || omitted ? [{ id, role: 'user', timestamp, text, images, omitted }] : [];
    }
    case 'assistant':
      return responseOf({ id, timestamp }, message, sequel.retried?.has(id) === true, tools.startCall);
    case 'toolResult':
      return [
        {
          role: 'result',
          call: message.toolCallId,
          bytes: end - start,
          finish: (call) => tools.finishCall(call, message),
        },
      ];
    case 'bashExecution':
      return command((message.excludeFromContext ? '!!' : '!') + message.command, message);
    case 'pythonExecution':
      return command((message.excludeFromContext ? '$$' : '$') + message.code, message);
    default:
      return [];
  }
}

function responseOf(
  { id, timestamp }: Pick<ResponsePart, 'id' | 'timestamp'>,
  message: AssistantMessage,
  isRetried: boolean,
  start: Tools['startCall'],
): RecordPart[] {
  const { content, model, stopReason } = message;
  const usage = reported(message.usage);
  const blocks = typeof content === 'string' ? [{ text: content }] : content.flatMap((block) => blockOf(block, start));
  const ending = ENDINGS.get(stopReason);
  if (!ending) {
    // Some providers give `stop` beside calls, and Pi runs those too.
    const endsTurn = isRetried || blocks.some((block) => 'call' in block) ? false : ENDS_TURN.get(stopReason);
    return [{ role: 'response', id, timestamp, model, usage, blocks, endsTurn }];
  }

  // Older releases mark no retry, so an error without the mark may yet be retried.
  const endsTurn = isRetried || message.retryRecovery?.status === 'recovered' ? false : undefined;
  const neverRun = (block: Block): Block =>
    'call' in block ? { call: { ...block.call, status: 'interrupted' } } : block;
  const reason = ending === 'error' ? errorReason(message.errorStatus, message.errorMessage) : undefined;
  return [
    { ...notice(ending, `${id}:end`, timestamp), reason, endsTurn },
    { role: 'response', id, timestamp, model, usage, blocks: blocks.map(neverRun), endsTurn },
  ];
}

function blockOf(block: Exclude<Content, string>[number], start: Tools['startCall']): Block[] {
  switch (block?.type) {
    case 'text':
      return [{ text: block.text }];
    case 'thinking':
      return block.redacted ? [] : [{ reasoning: block.thinking }];
    case 'toolCall':
      return [{ call: start(block.id, block.name, block.arguments) }];
    default:
      return [];
  }
}
