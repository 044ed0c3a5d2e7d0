// What a `user` record is.
import { type DraftImage, joinBlocks, partAttachments, textsBeforeFiles } from '@turntail/core/provider';
import { injected } from './injected.ts';
import type { QwenRecord } from './records.ts';

/** The subtypes of what a person typed or said. Any other is a timer's, a goal's or a background task's. */
const SPOKEN = new Set([undefined, 'mid_turn_user_message', 'realtime_message']);
/** A custom command's expansion is stored within this time of the command. */
const EXPANSION_MS = 2000;

/** What a person sent. */
export interface Prompt {
  text: string;
  images: DraftImage[];
  omitted?: 'attachment'[];
}

/** The prompt in a record, if it has one. */
export function promptOf(record: QwenRecord): Prompt | undefined {
  const { type, subtype, provenance = 'real_user', externalInputKind, message, systemPayload } = record;
  if (type !== 'user' || !SPOKEN.has(subtype) || provenance !== 'real_user') return undefined;
  if (externalInputKind === 'notification') return undefined;
  const parts = message?.parts ?? [];
  const text = systemPayload?.displayText ?? joinBlocks(textsBeforeFiles(parts).map(injected.remove));
  const { images, omitted } = partAttachments(parts);
  return text || images.length > 0 || omitted ? { text, images, omitted } : undefined;
}

/** The command that a record says was typed. */
export const commandOf = ({ subtype, systemPayload }: QwenRecord): string | undefined =>
  subtype === 'slash_command' && systemPayload?.phase === 'invocation' ? systemPayload.rawCommand : undefined;

/** Whether a prompt is what the command before it expanded to. Older releases do not say, so only the times tell. */
export function isExpansion(prompt: QwenRecord, command: QwenRecord): boolean {
  const delay = Date.parse(prompt.timestamp ?? '') - Date.parse(command.timestamp ?? '');
  return prompt.subtype === undefined && (command.systemPayload?.sentToModel ?? (delay >= 0 && delay < EXPANSION_MS));
}
