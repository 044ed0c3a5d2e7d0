// Kimi writes reminders, hook output and skill bodies in the user's role. Only `origin` tells them from a prompt.
import type { Omission } from '@turntail/core';
import { joinBlocks } from '@turntail/core/provider';
import { injected } from './injected.ts';
import type { Content, Message } from './records.ts';

const HOOK_SOURCE = 'user prompt submit hook';
const SHELL_INPUT = /^<bash-input>\n([\s\S]*)\n<\/bash-input>$/;
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"' };

/** The text of some content, and the media that it also holds. */
export function readContent(content: Content = ''): { text: string; omitted?: Omission[] } {
  if (typeof content === 'string') return { text: content };
  const parts = content.filter(({ meta }) => meta?.source !== HOOK_SOURCE);
  const media = parts.filter(({ type }) => type.endsWith('_url'));
  const omitted = new Set<Omission>(media.map(({ type }) => (type === 'image_url' ? 'image' : 'attachment')));
  return {
    text: joinBlocks(parts.map(({ type, text = '' }) => (type === 'text' ? text : ''))),
    omitted: omitted.size ? [...omitted] : undefined,
  };
}

function isTyped({ role, origin }: Message): boolean {
  if (role !== 'user') return false;
  if (!origin || origin.kind === 'user') return true;
  return ['skill_activation', 'plugin_command'].includes(origin.kind) && origin.trigger === 'user-slash';
}

/** Whether an undo counts this message as the start of a turn. One typed into a running turn is not. */
export const isAnchor = (message: Message): boolean => isTyped(message) && !message.origin?.inTurn;

/** A prompt as it was typed, or undefined if no person sent this message. */
export function readPrompt(message: Message): ReturnType<typeof readContent> | undefined {
  if (!isTyped(message)) return undefined;
  const { content, origin } = message;
  const command = (name = '', args = '') => ({ text: `/${name} ${args}`.trimEnd() });
  if (origin?.kind === 'skill_activation') return command(origin.skillName, origin.skillArgs);
  if (origin?.kind === 'plugin_command') {
    return command([origin.pluginId, origin.commandName].filter(Boolean).join(':'), origin.commandArgs);
  }
  // Each skill that a prompt names has its body put first, as a part of its own.
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  const sent = parts.slice(origin?.skillActivations?.length);
  const { text, omitted } = readContent(sent.map((part) => ({ ...part, text: injected.remove(part.text ?? '') })));
  // Each injected part stands for something that was attached.
  const hasAttachment = sent.some((part) => injected.isAll(part.text ?? ''));
  return { text, omitted: omitted ?? (hasAttachment ? ['attachment'] : undefined) };
}

/** A `!` shell escape as it was typed, or undefined if this message is not one. */
export function readShellEscape({ origin, content }: Message): string | undefined {
  if (origin?.kind !== 'shell_command' || origin.phase !== 'input') return undefined;
  const escaped = SHELL_INPUT.exec(readContent(content).text)?.[1];
  return escaped && `!${escaped.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity)}`;
}
