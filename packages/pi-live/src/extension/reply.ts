// The allow-list. A reply is built here field by field, and nothing else of Pi's has a way to the socket.
import { randomUUID } from 'node:crypto';
import { clipJson } from '@turntail/core/internal';
import { clipId, joinBlocks } from '@turntail/core/provider';
import type { LiveCall, LiveReply } from '../protocol.ts';
import type { Limits } from './limits.ts';
import type { Block, CallEvent, Message } from './pi.ts';

const TEXT_BYTES = 64 * 1024;
const FIELD_BYTES = 16 * 1024;
const NAME_BYTES = 128;
const DEPTH = 32;
/** The most that a call takes beside its input and output. */
const CALL_OVERHEAD = 512;

interface Call {
  name: string;
  status: LiveCall['status'];
  input: ReturnType<typeof clipJson>;
  parent?: string;
  output?: string;
  hasImage?: boolean;
  /** Clipping runs on Pi's own thread, so it is done once for each output and size. */
  exported?: { room: number; call: LiveCall };
}

const blocksOf = ({ content = [] }: Message): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

const textOf = (message: Message): string =>
  joinBlocks(blocksOf(message).map(({ type, text }) => (type === 'text' && typeof text === 'string' ? text : '')));

function clipString(text: string, bytes: number): { value: string; clipped: boolean } {
  const { value, clipped } = clipJson(text, bytes, 1);
  return { value: String(value), clipped };
}

/** One response of the model and its calls, from its first token until all of it is stored. */
export class Reply {
  /** The record that it follows. */
  readonly after: string | null;
  readonly #id = `live-${randomUUID()}`;
  readonly #timestamp = new Date().toISOString();
  readonly #limits: Limits;
  readonly #calls = new Map<string, Call>();
  #text = '';
  #hasMoreCalls = false;

  constructor(after: string | null, limits: Limits) {
    this.after = after;
    this.#limits = limits;
  }

  /** Takes the text so far. The calls are left for later, since their arguments are still half written. */
  stream(message: Message): void {
    this.#text = textOf(message);
  }

  /** Takes the message as Pi has stored it, after any changes by other extensions. */
  adopt(message: Message): void {
    this.stream(message);
    for (const { type, id = '', name = '', arguments: args } of blocksOf(message)) {
      if (type === 'toolCall') this.start({ toolCallId: id, toolName: name, args });
    }
  }

  /** Adds a call, unless it is known. */
  start({ toolCallId, toolName, args, parentToolCallId }: CallEvent): void {
    if (this.#calls.has(toolCallId)) return;
    this.#hasMoreCalls = this.#calls.size >= this.#limits.tools;
    if (this.#hasMoreCalls) return;
    const input = clipJson(args, FIELD_BYTES, DEPTH);
    this.#calls.set(toolCallId, { name: toolName, status: 'pending', input, parent: parentToolCallId });
  }

  /** Replaces a call's output: each of Pi's reports holds all of it. */
  report(id: string, status: LiveCall['status'], result: Message = {}): void {
    const call = this.#calls.get(id);
    if (!call) return;
    call.status = status;
    call.exported = undefined;
    call.output = textOf(result);
    call.hasImage = blocksOf(result).some(({ type }) => type === 'image');
  }

  /** What may leave Pi, within the limits, or undefined while there is nothing to see. */
  export(): LiveReply | undefined {
    if (!this.#text && this.#calls.size === 0) return undefined;
    const share = Math.floor((this.#limits.toolBytes / this.#calls.size - CALL_OVERHEAD) / 2);
    const room = Math.max('null'.length, Math.min(FIELD_BYTES, share));
    const text = clipString(this.#text, TEXT_BYTES);
    return {
      id: this.#id,
      timestamp: this.#timestamp,
      text: text.value,
      calls: [...this.#calls].map(([id, call]) => {
        if (call.exported?.room !== room) call.exported = { room, call: exportCall(id, call, room) };
        return call.exported.call;
      }),
      omitted: marks({ text: text.clipped, tools: this.#hasMoreCalls }),
    };
  }
}

function exportCall(id: string, call: Call, room: number): LiveCall {
  const input = clipJson(call.input.value, room, DEPTH);
  const output = call.output === undefined ? undefined : clipString(call.output, room);
  return {
    id: clipId(id),
    name: clipString(call.name, NAME_BYTES).value,
    status: call.status,
    input: input.value,
    output: output?.value,
    parent: call.parent && clipId(call.parent),
    omitted: marks({ input: call.input.clipped || input.clipped, output: output?.clipped, image: call.hasImage }),
  };
}

function marks<Mark extends string>(flags: Record<Mark, boolean | undefined>): Mark[] | undefined {
  const set = (Object.keys(flags) as Mark[]).filter((mark) => flags[mark]);
  return set.length ? set : undefined;
}
