// What Goose writes in the person's name. Newer releases also mark most of it with `userVisible: false`.
import { injectedText, joinBlocks } from '@turntail/core/provider';
import { isForPerson, type Message } from './records.ts';

const injected = injectedText([
  { what: 'the time, the directory and the plan', releases: '1.52', element: 'turn-context' },
  { what: 'the same, in its earlier form', releases: 'before 1.52', element: 'info-msg' },
  { what: "a subagent's own id", releases: '1.52', pattern: /^Subagent ID: \S+\n\n/ },
  { what: "a recipe's demand for its result", releases: '1.0 on', opening: 'You MUST call the `final_output` tool ' },
]);

/** How the message after a compaction's summary starts. It is the only mark of an automatic one. */
const AFTER_SUMMARY = /^\s*(Your context was compacted|The previous message contains a summary)/;
/** How that message ends when the compaction came in the middle of a turn. */
const GO_ON_WITH_TOOLS = 'Continue calling tools as necessary to complete the task.';
/** How the replies start in which older releases quote a provider's error. */
const QUOTED_ERROR = /^(Ran into this error: |Error: Unable to truncate messages to stay within context limit)/;

/** The text of a message that was meant for the person. */
export const textOf = ({ content }: Message): string =>
  joinBlocks(content.flatMap((block) => (block.type === 'text' && isForPerson(block) ? block.text : [])));

/** What the person typed in a message. It is empty if they typed none of it. */
export const promptText = (message: Message): string =>
  message.role === 'user' && message.metadata?.userVisible !== false ? injected.remove(textOf(message)) : '';

/** Whether a hidden message shows that the conversation was compacted. */
export const marksCompaction = (message: Message): boolean =>
  message.role === 'assistant' && AFTER_SUMMARY.test(textOf(message));

/** Whether a message is the turn's prompt again, after a compaction in its middle. Some releases do not hide that copy. */
export const repeatsPrompt = (message: Message, older: Message): boolean =>
  message.role === 'user' && marksCompaction(older) && textOf(older).trimEnd().endsWith(GO_ON_WITH_TOOLS);

/** Whether Goose wrote a reply itself, to quote an error. */
export const quotesError = (message: Message): boolean =>
  !message.metadata?.inference && QUOTED_ERROR.test(textOf(message));
