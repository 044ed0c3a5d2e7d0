// The fields that we read, by number. What is not named here has no way out of the store.
import type { NoticeEntry, Omission, Usage } from '@turntail/core';
import { type DraftImage, errorReason, inlineImage, joinBlocks } from '@turntail/core/provider';
import { readError, subagentsIn } from './outputs.ts';
import { Message } from './wire.ts';

/** The types of step that are not tools. */
export const STEP = { prompt: 14, response: 15, error: 17, checkpoint: 23 } as const;
const SYSTEM_MESSAGE = 101;
const TYPED_BY_USER = 4;

/** What a step means. */
export type Step = { status: number; createdAt?: number } & (
  | { type: 'prompt'; text: string; images: DraftImage[]; omitted: Omission[] }
  | { type: 'response'; text: string; thinking: string; calls: Call[]; usage?: Usage }
  | ToolStep
  | { type: 'checkpoint'; isCompaction: boolean; title: string }
  /** A message for the model, which is never shown. */
  | { type: 'message'; text: string }
  | { type: 'error'; reason: NoticeEntry['reason'] }
  | { type: 'other' }
);

/** A call as the model made it. Its arguments are JSON. */
export interface Call {
  id: string;
  name: string;
  arguments: string;
}

/** The run of a call. */
export interface ToolStep {
  type: 'tool';
  call: string;
  output: string;
  error: string;
  /** Protobuf may leave out a 0. */
  exitCode?: number;
  completedAt?: number;
  /** Whether the whole output is in a file. */
  isSpilled: boolean;
  /** The call was not valid, and never ran. */
  isInvalid: boolean;
  isRejected: boolean;
  /** The conversations that it started. */
  subagents: string[];
}

/** A tool's output, by the type of its step. Newer builds use 132 for nearly every tool. */
const OUTPUTS: Record<number, (step: Message) => string> = {
  7: (step) => step.at(13).text(3),
  8: (step) => step.at(14).text(4),
  9: (step) =>
    step
      .at(15)
      .all(3)
      .map((entry) => entry.text(1))
      .join('\n'),
  21: (step) => step.at(28, 21).text(1),
  25: (step) => step.at(34).texts(11).join('\n'),
  38: (step) => step.at(47).text(3),
  132: (step) => step.at(140, 2).text(1),
};

/** Reads a `step_payload`, or gives undefined if it is malformed. */
export function decodeStep(payload: unknown): Step | undefined {
  const step = Message.decode(payload);
  if (!step) return undefined;
  const [type, metadata] = [step.number(1), step.at(5)];
  const common = { status: step.number(4), createdAt: metadata.time(1) };
  if (type === STEP.prompt && metadata.number(3) === TYPED_BY_USER) return { ...common, ...promptOf(step.at(19)) };
  if (type === STEP.response) return { ...common, ...responseOf(step.at(20)), usage: usageOf(metadata) };
  if (type === STEP.checkpoint) return { ...common, ...checkpointOf(step.at(30)) };
  if (metadata.has(4)) return { ...common, ...toolOf(step, metadata.at(4).text(1)) };
  if (type === SYSTEM_MESSAGE) return { ...common, type: 'message', text: step.at(114).text(1) };
  return type === STEP.error ? { ...common, ...errorOf(step.at(24, 3)) } : { ...common, type: 'other' };
}

function promptOf(body: Message) {
  const pieces = () => body.all(3).map((item) => item.text(1));
  const images: DraftImage[] = [];
  const omitted: Omission[] = [];
  for (const image of body.all(5)) {
    if (image.has(1)) images.push(inlineImage(image.text(2), image.text(1)));
    else omitted.push('image');
  }
  for (const media of body.all(9)) {
    const [mediaType, data] = [media.text(1), media.bytes(2)];
    const isImage = mediaType.startsWith('image/');
    // A copy, since these bytes share their memory with the rest of the step.
    if (isImage && data.length > 0) images.push({ mediaType, bytes: data.length, read: () => new Uint8Array(data) });
    else omitted.push(isImage ? 'image' : 'attachment');
  }
  return { type: 'prompt', text: body.text(2) || pieces().join(''), images, omitted } as const;
}

function errorOf(error: Message) {
  return { type: 'error', reason: errorReason(error.number(7) || undefined, error.text(2), error.text(1)) } as const;
}

function responseOf(body: Message) {
  const calls = body.all(7).map((call) => ({ id: call.text(1), name: call.text(2), arguments: call.text(3) }));
  return { type: 'response', text: body.text(8) || body.text(1), thinking: body.text(3), calls } as const;
}

function usageOf(metadata: Message): Usage | undefined {
  const usage = metadata.at(9);
  const [input, output, cacheWrite, cacheRead] = [2, 3, 4, 5].map((field) => usage.number(field));
  return input || output || cacheWrite || cacheRead ? { input, output, cacheRead, cacheWrite } : undefined;
}

function checkpointOf(body: Message) {
  const title = body.text(10) || (body.text(4).split('\n', 1)[0] ?? '');
  return { type: 'checkpoint', isCompaction: body.has(5), title } as const;
}

function toolOf(step: Message, call: string): ToolStep {
  const type = step.number(1);
  const errors = [step.at(31), step.at(24, 3)].map((error) => readError(error.text(1) || error.text(2)));
  const output = OUTPUTS[type]?.(step) ?? '';
  return {
    type: 'tool',
    call,
    output,
    error: joinBlocks([...new Set(errors)]),
    exitCode: step.at(28).has(6) ? step.at(28).number(6) : step.at(140, 2, 3, 10, 3).number(3) || undefined,
    completedAt: step.at(5).time(8),
    isSpilled: step.at(140, 2).has(7),
    isInvalid: type === STEP.error,
    isRejected: Boolean(step.at(28).number(14) || step.at(47).number(7)),
    subagents: step.has(143) ? step.at(143).texts(5) : subagentsIn(output),
  };
}

/** When the step with this `metadata` was created. */
export const creationTimeIn = (metadata: unknown): number | undefined => Message.decode(metadata)?.time(1);

/** Reads `trajectory_metadata_blob.data`. The workspace is a URI. */
export function decodeHeader(data: unknown): {
  workspace?: string;
  branch?: string;
  parent?: string;
  createdAt?: number;
} {
  const header = Message.decode(data) ?? new Message();
  return {
    workspace: header.texts(7)[0] || header.all(1)[0]?.text(1),
    branch: header.all(1)[0]?.text(4),
    parent: header.text(5) || undefined,
    createdAt: header.time(2),
  };
}
