import { injectedText, joinBlocks } from '@turntail/core/provider';
import type { Attachment, Content, DshRecord, Result } from './records.ts';

/** What dsh writes with the person's own source kind. All other injected text has a kind of its own. */
const injected = injectedText([
  {
    what: 'the caption of the images that were sent with `/goal`',
    releases: '0.1',
    pattern: /^Reference images for the goal objective\.$/,
  },
]);

/** The arguments with which `/goal` only shows or changes the goal. With any others, it sets the model to work. */
const GOAL_CONTROL = /^(?:|clear|pause|edit(?:\s.*)?)$/is;
const PLAN_FEEDBACK = 'Error: The user chose to keep planning; their feedback: ';

/** What a message or a result holds. */
interface Contents {
  text: string;
  images: Attachment[];
  hasFile: boolean;
}

/** What a person sent. */
export type Prompt = { id: string; text: string } & Partial<Contents>;

/** The text of some content, and what else it holds. A reasoning block has a `text` too, so the type decides. */
function readContent(content: Content): Contents {
  return {
    text: joinBlocks(content.flatMap((block) => (block?.type === 'text' ? [block.text] : []))),
    images: content.flatMap((block) => (block?.type === 'image' ? [block.attachment ?? {}] : [])),
    hasFile: content.some((block) => block?.type === 'file'),
  };
}

/** What a call gave back, and whether it is an error. */
export function readResult({ message }: Result): Contents & { isError: boolean } {
  const blocks = message.content.flatMap((block) => (block?.type === 'tool-result' ? block.content : [block]));
  const isError = message.isError || message.content.some((block) => block?.type === 'tool-result' && block.isError);
  return { ...readContent(blocks), isError };
}

/** A slash command as it was typed. */
export const commandText = ({ name, args = '' }: { name: string; args?: string }): string => `/${name}${args}`.trim();

/** What a person sent. Instructions, skills and notices are user messages too, from other sources. */
export function promptOf(record: DshRecord): Prompt | undefined {
  if (record.type === 'command/run') {
    const setsGoal = record.data.name === 'goal' && !GOAL_CONTROL.test(record.data.args?.trim() ?? '');
    return setsGoal ? { id: `@${record.seq}`, text: commandText(record.data) } : undefined;
  }
  if (record.type !== 'user/message' && record.type !== 'steering/message') return undefined;
  const { id = `@${record.seq}`, source, content } = 'message' in record.data ? record.data.message : record.data;
  if (source.kind !== 'user') return undefined;
  const { text, images, hasFile } = readContent(content);
  return { id, text: images.length > 0 || hasFile ? injected.remove(text) : text, images, hasFile };
}

/** The words that the person typed while refusing a plan. They are stored only in the result of its call. */
export function feedbackOf(record: DshRecord): Prompt | undefined {
  if (record.type !== 'tool/result') return undefined;
  const { text, isError } = readResult(record.data);
  return isError && text.startsWith(PLAN_FEEDBACK)
    ? { id: `@${record.seq}`, text: text.slice(PLAN_FEEDBACK.length) }
    : undefined;
}
