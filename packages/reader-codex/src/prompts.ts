import { joinBlocks } from '@turntail/core/provider';
import type { Meaning } from './records.ts';
import type { Parts } from './schemas.ts';

const EDITOR_OPENING = '# Context from my IDE setup:';
const EDITOR_CLOSING = '## My request for Codex:';

/** How the messages open that Codex sends in the person's name. */
const INJECTED =
  /^\s*(# AGENTS\.md instructions|<(user_instructions|environment_context|skill|turn_aborted|user_shell_command|subagent_notification|goal_context|codex_internal_context|recommended_plugins)[\s>])/;

/** What a person sent. */
export interface Prompt {
  type: 'prompt';
  text: string;
  hasImage: boolean;
}

/** The text among some parts. Events spell its type `text` or `Text`, and items put a prefix before it. */
export const textsIn = (parts: Parts): string[] =>
  parts.flatMap(({ type, text }) => (/^((input|output|summary)_)?text$/i.test(type) ? (text ?? []) : []));

/** The text of some parts, as one. */
export const textOf = (parts: Parts): string => joinBlocks(textsIn(parts));

/** A prompt as it was typed. The editor extension puts open files and the selection before it. */
export function readPrompt(text: string, hasImage: boolean): Prompt {
  if (!text.trimStart().startsWith(EDITOR_OPENING)) return { type: 'prompt', text, hasImage };
  // A selection may quote the heading. Cutting at the last one can lose typed text, but never shows the context.
  const end = text.lastIndexOf(EDITOR_CLOSING);
  return { type: 'prompt', text: end < 0 ? '' : text.slice(end + EDITOR_CLOSING.length).trim(), hasImage };
}

/** A message of a rollout without events, where only its wrapper shows that nobody typed it. */
export function bareMessage(role: string, parts: Parts): Meaning | undefined {
  if (role === 'assistant') return { type: 'block', block: { text: textOf(parts) } };
  if (role !== 'user') return undefined;
  const texts = textsIn(parts);
  const typed = joinBlocks(texts.filter((text) => !INJECTED.test(text)));
  const hasImage = parts.some(({ type }) => type === 'input_image');
  if (typed || hasImage) return readPrompt(typed, hasImage);
  const environment = texts.find((text) => text.startsWith('<environment_context>'));
  return { type: 'context', cwd: environment?.match(/<cwd>([^<]*)<\/cwd>/)?.[1] };
}
