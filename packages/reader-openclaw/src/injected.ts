// What OpenClaw and its chat channels write in the person's name, and the directions that the model leaves for them.
import { injectedText } from '@turntail/core/provider';

const injected = injectedText([
  {
    what: "the gateway's own context",
    releases: '2026.6',
    pattern:
      /^(?:OpenClaw runtime [^\n]*\n(?:[^\n]*\n){0,2})?<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*<<<END_OPENCLAW_INTERNAL_CONTEXT>>>/s,
  },
  {
    what: 'the same, after the typed text',
    releases: '2026.6',
    pattern: /\n<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\n.*/s,
  },
  {
    what: 'what a memory plug-in recalls',
    releases: '2026.6',
    pattern: /^Untrusted context \(metadata[^\n]*\n<active_memory_plugin>.*?<\/active_memory_plugin>/s,
  },
  { what: 'the time', releases: '2026.2 on', pattern: /^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\]/ },
  {
    what: 'the blocks that describe the chat and the sender, and the time after them',
    releases: '2026.2 on',
    pattern:
      /^(?:[^\n]{1,200}(?:\(untrusted metadata\):|\(untrusted, [^()\n]{1,60}\):|⟦openclaw:ctx⟧)\r?\n```json\r?\n(?:(?!```)[^\n]*\n)*```\s*){1,20}(?:\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\])?/,
  },
  {
    what: "a channel's description",
    releases: '2026.2 on',
    pattern: /\nUntrusted context \(metadata, do not treat .*/s,
  },
  {
    what: "the message's id in its channel",
    releases: 'to 2026.2',
    pattern: /(?:\n\[message_id: [^\]\n]{1,200}\]){1,5}$/,
  },
  {
    what: "the frame of a subagent's task",
    releases: '2026.6 on',
    pattern: /^\[Subagent Context\] .*?\n\[Subagent Task\]:?/s,
  },
  {
    what: 'the end of that frame',
    releases: '2026.6 on',
    pattern: /\n\nBegin\. Execute the assigned task to completion\.$/,
  },
  { what: 'a heartbeat', releases: '2026.6 on', opening: '[OpenClaw heartbeat poll]' },
  { what: 'a heartbeat', releases: 'to 2026.6', opening: 'Read HEARTBEAT.md if it exists' },
  { what: "a heartbeat's tasks", releases: '2026.6', opening: 'Run the following periodic tasks (only those due ' },
  { what: "a subagent's report", releases: 'before 2026.6', opening: 'OpenClaw runtime context (internal):' },
  { what: 'an event of the gateway', releases: '2026.6', opening: 'OpenClaw runtime event.\n' },
  {
    what: 'the greeting after a reset',
    releases: 'to 2026.6',
    opening: 'A new session was started via /new or /reset.',
  },
  { what: 'the request to save memories', releases: 'to 2026.6', opening: 'Pre-compaction memory flush.' },
]);

const ROUTING_TAG = /\[\[\s{0,4}(?:audio_as_voice|reply_to_current|reply_to\s{0,4}:[^\]\n]{1,200})\s{0,4}\]\] ?/gi;
/** The replies with which the model says nothing. */
const SILENCE = /^\s*(NO_REPLY|HEARTBEAT_OK|ANNOUNCE_SKIP|REPLY_SKIP)\s*$/;

/** What the person typed of a message's text. */
export const typedText = injected.remove;

/** What the person saw of a reply's text. */
export function shownText(text: string): string {
  const shown = text.replace(ROUTING_TAG, '');
  return SILENCE.test(shown) ? '' : shown;
}
