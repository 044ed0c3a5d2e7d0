// Kimi writes reminders, hook output and skill bodies in the user's role. Only `origin` tells them from a prompt.
import { joinBlocks } from '@turntail/core/provider';
import { injected } from './injected.ts';
import type { Content, Message } from './records.ts';

const HOOK_SOURCE = 'user prompt submit hook';
const SHELL_INPUT = /^<bash-input>\n([\s\S]*)\n<\/bash-input>$/;
const SHELL_OUTPUT = /^<bash-stdout>([^<]*)<\/bash-stdout><bash-stderr>([^<]*)<\/bash-stderr>$/;
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"' };

/** What a message or a result holds. */
interface Contents {
  text: string;
  imageUrls: string[];
  /** Whether it also holds a film, a sound or a file. */
  hasAttachment: boolean;
}

/** The text of some content, and the media that it also holds. */
export function readContent(content: Content = ''): Contents {
  if (typeof content === 'string') return { text: content, imageUrls: [], hasAttachment: false };
  const parts = content.filter(({ meta }) => meta?.source !== HOOK_SOURCE);
  return {
    text: joinBlocks(parts.map(({ type, text = '' }) => (type === 'text' ? text : ''))),
    imageUrls: parts.flatMap(({ type, imageUrl }) => (type === 'image_url' ? (imageUrl?.url ?? '') : [])),
    hasAttachment: parts.some(({ type }) => type.endsWith('_url') && type !== 'image_url'),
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
export function readPrompt(message: Message): Contents | undefined {
  if (!isTyped(message)) return undefined;
  const { content, origin } = message;
  const command = (name = '', args = '') => readContent(`/${name} ${args}`.trimEnd());
  if (origin?.kind === 'skill_activation') return command(origin.skillName, origin.skillArgs);
  if (origin?.kind === 'plugin_command') {
    return command([origin.pluginId, origin.commandName].filter(Boolean).join(':'), origin.commandArgs);
  }
  // Each skill that a prompt names has its body put first, as a part of its own.
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  const sent = parts.slice(origin?.skillActivations?.length);
  const typed = readContent(sent.map((part) => ({ ...part, text: injected.remove(part.text ?? '') })));
  // Each injected part is an image's caption, or stands for something else that was attached.
  const hasNote = typed.imageUrls.length === 0 && sent.some((part) => injected.isAll(part.text ?? ''));
  return { ...typed, hasAttachment: typed.hasAttachment || hasNote };
}

/** A `!` shell escape as it was typed, or undefined if this message is not one. */
export function readShellEscape({ origin, content }: Message): string | undefined {
  if (origin?.kind !== 'shell_command' || origin.phase !== 'input') return undefined;
  const escaped = SHELL_INPUT.exec(readContent(content).text)?.[1];
  return escaped && `!${withoutEntities(escaped)}`;
}

/** What a `!` shell escape printed, from the message that follows it. */
export function readShellOutput({ content }: Message): string | undefined {
  const [, stdout, stderr] = SHELL_OUTPUT.exec(readContent(content).text) ?? [];
  if (stdout === undefined) return undefined;
  const separator = stderr && /[^\n]/.test(stdout.slice(-1)) ? '\n' : '';
  return withoutEntities(`${stdout}${separator}${stderr}`);
}

const withoutEntities = (text: string): string => text.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity);
