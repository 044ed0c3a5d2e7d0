// Hermes writes much in the person's name, and its classic command line flags none of it.
import type { Omission } from '@turntail/core';
import { injectedText } from '@turntail/core/provider';

/** How Hermes starts to ask the model what to remember. The person sees neither that nor the answer. */
const REVIEW = /^\s*Review the conversation above and (?:consider saving|update (?:the skill library|two things))/;

/** A picture that another model has described, and then a line that says where the file is. */
const DESCRIBED_IMAGE = /an image(?:\. Here|~ Here|:)[\s\S]*?\]\n\[(?:If you need a closer|You can examine).*/;
const OTHER_FILE =
  /(?:an image|an audio file|a video|a (?:text )?document|a voice message(?!~)).*\](?:\n\[You can examine.*)?/;
/** Each note may look through the rest of the text for its end, so their number is limited. */
const ATTACHMENTS = new RegExp(
  String.raw`^(?:\[The user (?:attached|sent) (?:${DESCRIBED_IMAGE.source}|${OTHER_FILE.source})\s*){1,64}`,
);
/** The first attachment's note, which only other notes precede. */
const FIRST_ATTACHMENT =
  /^(?:\[(?:Note|System note|Replying|Triggering).*\n\n)*\[The user (?:attached|sent) (an image|a(?! voice message~))/;
/** A skill's whole text follows this, and then the person's message, with nothing to part the two. */
const AUTO_LOADED_SKILL = /^\[(?:IMPORTANT|SYSTEM): The "[^"\n]+" skill is auto-loaded[\s\S]*/;

/** What Hermes writes in the person's name. Notes that stack before a message are listed from the outermost in. */
export const INJECTED = injectedText([
  {
    what: 'the list of skills after /reload-skills',
    releases: '0.20',
    pattern: /^\[USER INITIATED SKILLS RELOAD:[\s\S]*?updated catalog\.\]/,
  },
  { what: 'a note after /model', releases: '0.20', pattern: /^\[Note: model was just switched .*\]/ },
  { what: 'a request for a spoken reply', releases: '0.20', pattern: /^\[Voice input — respond [^\]]*\]/ },
  {
    what: "a gateway's note about a restart or a reset",
    releases: '0.20, and stored by earlier ones',
    pattern:
      /^(?:\[System note: (?:(?:Your|The) previous (?:turn|gateway)|A new message|The user's (?:previous )?session)[^\]]*\]\s*)+/,
  },
  {
    what: 'a group chat that the agent overheard',
    releases: '0.20',
    pattern: /^\[Observed Telegram group context[\s\S]*\n\[Current addressed message.*/,
  },
  {
    what: 'the message that is replied to',
    releases: '0.20',
    pattern: /^\[Replying to(?: your previous message)?: "[\s\S]{0,1000}?"\]\n\n/,
  },
  { what: "a Discord message's id", releases: '0.20', pattern: /^\[Triggering message id: .*\]/ },
  { what: 'notes about attachments', releases: '0.20', pattern: ATTACHMENTS },
  {
    what: 'the paths of images',
    releases: '0.20',
    pattern: /\n\n\[Image attached(?: at)?: .*(?:\n\[Image attached.*)*/,
  },
  {
    what: 'the files and pages that a prompt names with @',
    releases: '0.20',
    pattern: /\n\n--- (?:Context Warnings|Attached Context) ---\n[\s\S]*/,
  },
  { what: "a channel's skill", releases: '0.20', pattern: AUTO_LOADED_SKILL },
  { what: 'the request to review memory and skills', releases: 'all', pattern: new RegExp(`${REVIEW.source}[^]*`) },
  {
    what: "news of a process or of MCP servers, which unlike a person's aside is the whole message",
    releases: '0.13 on',
    pattern: /^\[IMPORTANT: (?!The user has invoked)[\s\S]*\]\s*$/,
  },
  {
    what: 'news of a process, the prompt of a scheduled job, or a preloaded skill',
    releases: '0.13 on',
    pattern:
      /^\[IMPORTANT: (?:Background process |You are running as a scheduled|The following skill\(s\)|The user launched)[\s\S]*/,
  },
  { what: 'the same news', releases: 'before 0.13', opening: '[SYSTEM:' },
  { what: 'an order to go on, or a change of model or personality', releases: 'all', opening: '[System:' },
  { what: 'a change of surroundings, such as a connected browser', releases: 'all', opening: '[System note:' },
  {
    what: "a gateway's news of a process",
    releases: '0.20',
    pattern: /^\[Background process \S+ (?:finished|is still)[\s\S]*/,
  },
  { what: "a background subagent's report", releases: '0.20 on', opening: '[ASYNC DELEGATION' },
  { what: 'an order to go on with a goal or a kanban task', releases: '0.13 on', opening: '[Continuing toward' },
  { what: 'an order to close a kanban task', releases: '0.20', opening: '[The work looks complete, but the task is' },
  {
    what: 'a move from the command line to a chat',
    releases: '0.20',
    opening: '[Session was just handed off from CLI',
  },
  { what: "a scheduled job's result, copied into a chat", releases: '0.20', opening: '[Cron delivery: ' },
  {
    what: 'a stand-in for a prompt after a compaction',
    releases: '0.20',
    opening: 'Continue from the compressed conversation context above.',
  },
  {
    what: 'the request for a summary when the limit of steps is reached',
    releases: 'all',
    opening: "You've reached the maximum number of tool-calling iterations allowed.",
  },
  {
    what: 'a retry after an empty response',
    releases: 'those that store retries',
    opening: 'You just executed tool calls but returned an empty response.',
  },
  {
    what: 'a retry after a dropped call',
    releases: 'those that store retries',
    opening: 'Your previous turn indicated a tool call but none was included.',
  },
]);

/** Whether a user row is Hermes asking the model what to remember. */
export const isReview = (text: string): boolean => REVIEW.test(text);

/** What the person sent that goes with a user row's injected text, and so is left out. */
export function omittedWithNotes(text: string): Omission[] | undefined {
  if (AUTO_LOADED_SKILL.test(text)) return ['blocks'];
  const kind = FIRST_ATTACHMENT.exec(text)?.[1];
  return kind === undefined ? undefined : [kind === 'an image' ? 'image' : 'attachment'];
}
