// How OpenClaw's entries differ from Pi's. The gateway writes messages of its own, which mean something only beside the
// nearest older prompt or response.
import type { Located } from '@turntail/core/jsonl';
import {
  type DraftPrompt,
  joinBlocks,
  notice,
  type Part,
  type Position,
  type ResponsePart,
  type Scan,
} from '@turntail/core/provider';
import { piMeaning } from '@turntail/reader-pi';
import { notesMedia, typedText } from './injected.ts';
import type { Event } from './records.ts';
import { replyBlocks } from './replies.ts';
import { TOOLS, withDetails } from './tools.ts';

type EntryPart = Exclude<Part, Position>;

/** What a session's entries need to know of other sessions. */
export interface Subagents {
  /** The id of the session that a key names. */
  idOf(key: string): string | undefined | Promise<string | undefined>;
  /** Whether one that this session launched is still running. It is false in a walk that does not start at the end. */
  isRunning: boolean;
}

const meaningInPi = piMeaning(TOOLS);

const COMMAND = /^\/[\w:-]+(\s|$)/;
/** How many entries may lie between a message of the gateway's and what it refers to. */
const GATEWAY_REACH = 32;

/** The parts of the active branch, both newest first. */
export async function* partsOf(
  branch: AsyncIterable<Located<Event> & { position?: Position }>,
  subagents: Subagents,
  scan: Scan,
): AsyncGenerator<Part> {
  let { isRunning } = subagents;
  /** The parts from a message of the gateway's down, while what it refers to is looked for. */
  let held: EntryPart[] = [];
  let echoes: ResponsePart[] = [];
  let distance = 0;

  for await (const located of branch) {
    const { record, position } = located;
    const child = record.message?.details?.childSessionKey;
    let parts = meaningOf(located, scan, child && (await subagents.idOf(child)));
    const response = parts.find((part) => part.role === 'response');
    const isGateways = record.message?.provider === 'openclaw';

    if (isGateways && response) {
      echoes.push(response);
    } else if (echoes.length > 0 && (response || record.message?.role === 'user' || ++distance > GATEWAY_REACH)) {
      const [first] = parts;
      const isCommand = first?.role === 'user' && COMMAND.test(first.text);
      // A command's answer can describe the account, and a stop or a delivery repeats what the model said.
      const hidden = echoes.filter((echo) => isCommand || (response && textOf(response).includes(textOf(echo))));
      held = held.filter((part) => !hidden.some((echo) => echo === part));
      if (isCommand)
        parts = [
          {
            role: 'notice',
            kind: 'command',
            id: first.id,
            timestamp: first.timestamp,
            text: first.text,
            endsTurn: true,
          },
        ];
      echoes = [];
      distance = 0;
    }
    held.push(...parts);
    if (echoes.length > 0 && echoes.length < GATEWAY_REACH) continue;

    for (const part of held) {
      if (isRunning && part.role === 'response') part.endsTurn = false;
      isRunning &&= part.role === 'result';
      yield part;
    }
    held = [];
    echoes = [];
    if (position) yield position;
  }
  yield* held;
}

const textOf = ({ blocks }: ResponsePart): string =>
  joinBlocks(blocks.flatMap((block) => ('text' in block ? block.text : []))).trim();

/** What one entry means by itself, newest part first. */
export function meaningOf(located: Located<Event>, scan: Scan, subagent?: string): EntryPart[] {
  const { type, id = `@${located.start}`, timestamp, appendMode, message = {}, stored } = located.record;
  if (type === 'reset') return [notice('clear', id, timestamp)];
  if (appendMode === 'side' || message.display === false || (type !== 'message' && type !== 'compaction')) return [];

  const parts = meaningInPi(stored, located, scan);
  if (message.role === 'user') {
    const [prompt = { role: 'user', id, timestamp, text: '' }] = parts.filter((part) => part.role === 'user');
    return promptOf(prompt, message);
  }
  const own = parts.map((part): EntryPart => {
    if (part.role === 'result')
      return { ...part, finish: (call) => ({ ...withDetails(part.finish(call), message.details), subagent }) };
    if (part.role !== 'response') return part;
    const blocks = part.blocks.flatMap((block) => ('text' in block ? replyBlocks(block.text) : block));
    return { ...part, blocks, model: message.provider === 'openclaw' ? undefined : part.model };
  });
  return message.openclawAbort ? [notice('interrupted', `${id}:stop`, timestamp), ...own] : own;
}

function promptOf(prompt: DraftPrompt, { provenance, __openclaw }: NonNullable<Event['message']>): DraftPrompt[] {
  const text = __openclaw?.workContext?.text ?? typedText(prompt.text);
  // A subagent's task comes from another session too.
  const isTask = prompt.text.includes('[Subagent Task]');
  if (provenance?.kind === 'internal_system' || (provenance?.kind === 'inter_session' && !isTask)) return [];
  // Media lie outside the session's store.
  const media = __openclaw?.media?.map(({ kind }) => (kind === 'image' ? 'image' : 'attachment')) ?? [];
  if (media.length === 0 && !prompt.images && notesMedia(prompt.text)) media.push('attachment');
  const omitted = [...new Set([...(prompt.omitted ?? []), ...media])];
  return text || prompt.images || omitted.length > 0 ? [{ ...prompt, text, omitted }] : [];
}
