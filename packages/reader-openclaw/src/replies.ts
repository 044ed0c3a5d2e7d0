// The model leaves directions for OpenClaw in its replies, which the person does not see.
import type { Block } from '@turntail/core/provider';

const ROUTING_TAG = /\[\[\s{0,4}(?:audio_as_voice|reply_to_current|reply_to\s{0,4}:[^\]\n]{1,200})\s{0,4}\]\] ?/gi;
/** A model without reasoning of its own is told to write `<think>…</think>` and then `<final>…</final>`. */
const THOUGHT = /^\s*<(think|thinking|thought)>(.*?)(?:<\/\1>\s*|(?=<final>)|$)/s;
const FINAL = /^\s*<final>(.*?)(?:<\/final>\s*)?$/s;
/** The words with which the model says nothing, alone or as the last line. */
const SILENCE = /(?:^\s*|\n\n?)(?:NO_REPLY|HEARTBEAT_OK|ANNOUNCE_SKIP|REPLY_SKIP)\.?\s*$/;

/** A reply's text as the person saw it, after any reasoning that it starts with. */
export function replyBlocks(stored: string): Block[] {
  const untagged = stored.replace(ROUTING_TAG, '');
  const [thought = '', , reasoning] = THOUGHT.exec(untagged) ?? [];
  const text = untagged.slice(thought.length).replace(FINAL, '$1').replace(SILENCE, '');
  return reasoning === undefined ? [{ text }] : [{ reasoning: reasoning.trim() }, { text }];
}
