import { joinBlocks, parseJson } from '@turntail/core/provider';
import { readRequest } from './app-context.ts';
import { type Images, imagesIn, textOf, textsIn } from './content.ts';
import { withoutInjected } from './injected.ts';
import type { Meaning } from './records.ts';
import { type Parts, QuestionReplies } from './schemas.ts';

/** `/init` is stored as the long instructions that it stands for. */
const INIT_OPENING = 'Generate a file named AGENTS.md that serves as a contributor guide for this repository.';
const INIT_WORDING = 'Repository Guidelines';
const QUESTION_REPLY = /^\s*<send_user_message_question_reply>([\s\S]*)<\/send_user_message_question_reply>\s*$/;
const SPOKEN_REQUEST = /^\s*<realtime_delegation>\s*<input>([^<]*)<\/input>/;

/** A message in the person's name. If they sent none of it, it has no text, image or attachment. */
export interface Prompt {
  type: 'prompt';
  text: string;
  images: Images;
  hasAttachment: boolean;
}

/** The images in the model's copy of a message. A prompt's event only names the files that they came from. */
export interface ImageCopy {
  type: 'images';
  images: Images;
}

/** A prompt as the person typed it, without what Codex or an app added. */
export function readPrompt(message: string, images: Images): Prompt {
  const remaining = withoutInjected(message);
  // Removing a leading element can also remove the sign that an app wrote the rest, so the whole message is tried too.
  const request = remaining ? (readRequest(remaining) ?? readRequest(message)) : undefined;
  return {
    type: 'prompt',
    text: unwrap(request?.text ?? remaining),
    images,
    hasAttachment: request?.hasAttachment ?? false,
  };
}

/** What the person did, where Codex stores it in another form: `/init`, an answer to a question, or speech. */
function unwrap(text: string): string {
  if (text.startsWith(INIT_OPENING) && text.includes(INIT_WORDING)) return '/init';
  const spoken = SPOKEN_REQUEST.exec(text)?.[1];
  if (spoken !== undefined) return spoken.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
  const json = QUESTION_REPLY.exec(text)?.[1];
  const replies = json === undefined ? undefined : QuestionReplies.safeParse(parseJson(json)).data;
  return replies ? joinBlocks(replies.map(({ answer }) => answer)) : text;
}

/** A message of a rollout without events, where only its wording shows whether somebody typed it. */
export function bareMessage(role: string, parts: Parts): Meaning | undefined {
  if (role === 'assistant') return { type: 'block', block: { text: textOf(parts) } };
  if (role !== 'user') return undefined;
  const texts = textsIn(parts);
  const typed = joinBlocks(texts.filter(withoutInjected));
  const images = imagesIn(parts);
  if (typed || images.length > 0) return readPrompt(typed, images);
  const environment = texts.find((text) => text.startsWith('<environment_context>'));
  return { type: 'context', cwd: environment?.match(/<cwd>([^<]*)<\/cwd>/)?.[1] };
}
