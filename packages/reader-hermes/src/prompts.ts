// Finds the person's own words in the wrappers that Hermes puts around them.
import { INJECTED } from './injected.ts';

const TYPED_KINDS = [undefined, 'steer', 'skill_invocation'];
/** The name of stacked skills is as typed, such as `/a /b`. */
const SKILL = /^\[(?:IMPORTANT|SYSTEM): The user has invoked the "\/?([^"\n]+)" (?:stacked )?skill( bundle)?/;
const SKILL_ARGUMENTS = 'alongside the skill invocation: ';
const BUNDLE_BODY = '\n\n[Loaded as part of the ';
const BUNDLE_ARGUMENTS = '\nUser instruction: ';
const BUILT_IN_COMMAND = /^\[\/(learn|init)\] The user wants you to /;
const LEARN_ARGUMENTS =
  /^.*\n\nTHE REQUEST:\n(?!the workflow we just went through)([\s\S]*?)\n\nThe request is open-ended/;
const INIT_ARGUMENTS = 'defaults above where they conflict):\n';
const SPOKEN = /^\[The user sent a voice message~ Here's what they said: "([\s\S]*?)"\]/;
const GATEWAY_MESSAGE = '\n\n[New message]\n';

/** How the text starts that wraps what the person typed during a turn. */
export const STEER_OPENING = '[OUT-OF-BAND USER MESSAGE';
const STEER_CLOSING = '[/OUT-OF-BAND USER MESSAGE]';

/** What the person typed, of a user row's text. Undefined if its `display_kind` says that it is not theirs. */
export function typedIn(text: string, kind: string | undefined): string | undefined {
  if (!TYPED_KINDS.includes(kind)) return undefined;
  if (text.trimStart().startsWith(STEER_OPENING)) return steerIn(text.trimStart());
  return commandIn(text) ?? messageIn(INJECTED.remove(text));
}

/** Parts a tool's result from what the person typed while it ran, which 0.20 appends to it. */
export function splitSteer(result: string): { result: string; steer?: string } {
  const start = result.trimEnd().endsWith(STEER_CLOSING) ? result.lastIndexOf(`\n\n${STEER_OPENING}`) : -1;
  return start < 0 ? { result } : { result: result.slice(0, start), steer: steerIn(result.slice(start + 2)) };
}

/** A gateway puts a channel's history first, and what follows it may have notes of its own. */
function messageIn(text: string): string {
  const message = after(text, GATEWAY_MESSAGE) ?? text;
  return commandIn(message) ?? INJECTED.remove(message).replace(SPOKEN, '$1');
}

/** A slash command as it was typed, if this is the text that Hermes expands one to. */
function commandIn(whole: string): string | undefined {
  const text = whole.trimStart();
  const [, skill, bundle] = SKILL.exec(text) ?? [];
  const name = skill ?? BUILT_IN_COMMAND.exec(text)?.[1];
  if (name === undefined) return undefined;
  let typed: string | undefined;
  if (bundle) typed = after(before(text, BUNDLE_BODY), BUNDLE_ARGUMENTS);
  else if (skill) typed = before(after(text, SKILL_ARGUMENTS) ?? '', '[Runtime note:');
  else typed = name === 'learn' ? LEARN_ARGUMENTS.exec(text)?.[1] : after(text, INIT_ARGUMENTS);
  return `/${name} ${INJECTED.remove(typed ?? '').trim()}`.trimEnd();
}

function steerIn(wrapped: string): string {
  const end = wrapped.lastIndexOf(STEER_CLOSING);
  return wrapped
    .slice(0, end < 0 ? undefined : end)
    .replace(/^[^\n]*/, '')
    .trim();
}

const before = (text: string, marker: string): string => text.split(marker, 1)[0] ?? '';

/** Context may quote a marker. Cutting at the last can lose typed text, but never shows the context. */
function after(text: string, marker: string): string | undefined {
  const start = text.lastIndexOf(marker);
  return start < 0 ? undefined : text.slice(start + marker.length);
}
