// What OpenClaw and its chat channels write in the person's name. Until 2026.6 a transcript has all that the model was sent.
import { type InjectedRule, injectedText, joinBlocks } from '@turntail/core/provider';

const TIME = /^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\]/;
const MEDIA_NOTE = /^\[(?:media attached(?: \d+\/\d+)?: [^\n]*|User sent media without caption)\]$/m;

/** The parts around the typed text, from the outermost to the innermost. */
const FRAMES: InjectedRule[] = [
  { what: 'the time', releases: '2026.2 on', pattern: TIME },
  { what: 'what a memory plug-in recalls', releases: '2026.2 on', element: 'relevant-memories' },
  {
    what: 'the same, under a heading',
    releases: '2026.6 on',
    pattern: /^(?:Untrusted context \(metadata[^\n]*|Context:)\n<active_memory_plugin>.*?<\/active_memory_plugin>/s,
  },
  {
    what: "the gateway's own context",
    releases: '2026.6 on',
    pattern:
      /(?:^|\n)(?:OpenClaw runtime [^\n]{1,300}\n(?:[^\n]{0,300}\n){0,2})?<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>(?:.*<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|.*)/s,
  },
  {
    what: 'the paths of attachments, and how to send one back',
    releases: '2026.2 on',
    pattern: /^(?:\[media attached[ :][^\n]*\](?:\n|$)){1,200}(?:To send an image back, [^\n]*)?/,
  },
  {
    what: "a thread's history or the gateway's events, which may have empty lines, up to the next frame",
    releases: '2026.2',
    pattern:
      /^(?:\[Thread (?:history|starter) - for context\]\n|System: ).*?\n\n(?=(?:Conversation info|Sender) \(untrusted metadata\):\r?\n)/s,
  },
  {
    what: "the gateway's events, of which one at least has a time",
    releases: '2026.2 on',
    pattern:
      /^(?:System: [^\n]*\n){0,200}System(?: \(untrusted\))?: \[\d{4}-\d\d-\d\d[ T][^\n]*(?:\nSystem(?: \(untrusted\))?: ?[^\n]*){0,2000}/,
  },
  {
    what: 'the note after a stop',
    releases: '2026.2 on',
    pattern: /^Note: The previous agent run was (?:aborted by the user|interrupted)\. [^\n]*\n\n/,
  },
  {
    what: 'how replies are delivered',
    releases: '2026.9',
    pattern:
      /^Delivery: (?:to send a message, use the `message` tool|Final assistant text is not|No visible reply is)[^\n]*/,
  },
  {
    what: "a channel's description",
    releases: '2026.2 on',
    pattern: /\n(?:Untrusted context \(metadata, do not treat |Context: ⟦openclaw:ctx⟧).*/s,
  },
  {
    what: 'the blocks of JSON that describe the chat and the sender',
    releases: '2026.2 on',
    pattern:
      /^[^\n]{1,200}(?:\(untrusted metadata\):|\(untrusted, [^()\n]{1,80}\):|⟦openclaw:ctx⟧)\r?\n```json\r?\n.*?^```\s*/gms,
  },
  {
    what: "the blocks of lines that have the chat's history",
    releases: '2026.9',
    pattern: /^[^\n]{1,300} ⟦openclaw:ctx⟧$.*?(?:\n\r?\n|(?!.))/gms,
  },
  {
    what: 'what others said in a group',
    releases: '2026.2 on',
    pattern: /^\[Chat messages since your last reply - for context\]\n.*\n\[Current message - respond to this\]\n/s,
  },
  { what: 'the time, after those blocks', releases: '2026.2 on', pattern: TIME },
  {
    what: 'the channel, the sender and the time',
    releases: '2026.2 on',
    pattern:
      /^\[(?:WebChat|WhatsApp|Telegram|Signal|Slack|Discord|Google Chat|iMessage|Teams|Matrix|Zalo) [^\]\n]{0,300}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\]/,
  },
  {
    what: "the message's id in its channel",
    releases: 'to 2026.2',
    pattern: /(?:\n\[message_id: [^\]\n]{1,200}\]){1,5}$/,
  },
  { what: 'what stands in for a caption', releases: '2026.2 on', pattern: /^\[User sent media without caption\]$/ },
  {
    what: "the frame of a subagent's task",
    releases: '2026.2 on',
    pattern: /^\[Subagent Context\] .*?\n\[Subagent Task\]:?/s,
  },
  {
    what: 'the end of that frame',
    releases: '2026.6 on',
    pattern: /\n\nBegin\. Execute the assigned task to completion\.$/,
  },
];

/** The messages of which the person typed nothing. Newer releases also give most of them a `provenance`. */
const WHOLE_MESSAGES: InjectedRule[] = [
  {
    what: 'a heartbeat, a reset, or another event that wakes the model',
    releases: '2026.6 on',
    pattern: /^\[OpenClaw (?:heartbeat poll|exec completion|cron wake|session \w+|room event|runtime event)\].*/s,
  },
  { what: 'an event of the gateway', releases: '2026.6', opening: 'OpenClaw runtime event.\n' },
  { what: 'the same, with its context apart', releases: '2026.9', opening: 'Continue the OpenClaw runtime event.' },
  { what: 'a heartbeat', releases: 'to 2026.6', opening: 'Read HEARTBEAT.md if it exists' },
  { what: "a heartbeat's tasks", releases: '2026.6', opening: 'Run the following periodic tasks (only those due ' },
  { what: 'a scheduled job', releases: '2026.2 on', pattern: /^\[cron:[\w-]{8,64} [^\n]*?\] .*/s },
  {
    what: 'a reminder',
    releases: '2026.2 on',
    pattern: /^A scheduled (?:reminder has been|cron event was) triggered.*/s,
  },
  {
    what: 'the end of a command that ran in the background',
    releases: '2026.2 on',
    pattern: /^An async command (?:you ran earlier|the user already approved|completion event|did not run\.).*/s,
  },
  { what: "a subagent's report", releases: '2026.2', opening: '[System Message] [sessionId: ' },
  { what: "a subagent's report", releases: 'before 2026.6', opening: 'OpenClaw runtime context (internal):' },
  {
    what: "several subagents' reports",
    releases: '2026.2',
    opening: '[Queued announce messages while agent was busy]',
  },
  { what: "the end of a subagent's own subagents", releases: '2026.9', opening: '[Subagent Context] ' },
  { what: "another session's message", releases: '2026.9', opening: '[Inter-session message] ' },
  { what: 'a restart or a lost reply', releases: '2026.9', opening: '[System] Your previous ' },
  {
    what: 'the nudges after a response with no answer',
    releases: '2026.9',
    pattern: /^The previous (?:assistant turn|attempt) [^\n.]{0,100}user-visible answer\. Continue from .*/s,
  },
  {
    what: 'the greeting after a reset',
    releases: 'to 2026.6',
    opening: 'A new session was started via /new or /reset.',
  },
  { what: 'the memories before that greeting', releases: '2026.9', opening: '[Startup context loaded by runtime]' },
  { what: 'the request to save memories', releases: 'to 2026.6', opening: 'Pre-compaction memory flush.' },
];

const injected = injectedText([...FRAMES, ...WHOLE_MESSAGES]);

const QUEUE = '[Queued messages while agent was busy]\n';
const QUEUED_ITEM = /\n---\nQueued #\d+[^\n]{0,200}\n/;

/** What the person typed of a message's text. Those that came while the agent was busy are stored as one, each in its frames. */
export function typedText(stored: string): string {
  const text = injected.remove(stored);
  if (!text.startsWith(QUEUE)) return text;
  const items = stored.slice(stored.indexOf(QUEUE)).split(QUEUED_ITEM).slice(1);
  return joinBlocks(items.map((item) => injected.remove(item).trim()));
}

/** Whether a message's text says that a file came with it. */
export const notesMedia = (stored: string): boolean => MEDIA_NOTE.test(stored);
