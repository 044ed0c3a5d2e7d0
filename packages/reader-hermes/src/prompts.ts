// Hermes writes much in the person's name, and its classic command line flags none of it.

const REVIEW = 'Review the conversation above and';
const INJECTED = [
  '[System:',
  '[System note:',
  '[SYSTEM:',
  '[IMPORTANT:',
  '[ASYNC DELEGATION',
  '[Continuing toward',
  'Continue from the compressed conversation context above.',
  REVIEW,
];
const TYPED_KINDS = [undefined, 'steer', 'skill_invocation'];
const SKILL = /^\[(?:IMPORTANT|SYSTEM): The user has invoked the "([^"\n]+)" skill/;
const SKILL_ARGUMENTS = 'alongside the skill invocation: ';
const GATEWAY_MESSAGE = '\n\n[New message]\n';
const STEER_OPENING = '[OUT-OF-BAND USER MESSAGE';
const STEER_CLOSING = '[/OUT-OF-BAND USER MESSAGE]';

/** What the person typed, of a user row's text and `display_kind`. Undefined if they typed none of it. */
export function typedIn(text: string, kind: string | undefined): string | undefined {
  if (!TYPED_KINDS.includes(kind)) return undefined;
  if (text.trimStart().startsWith(STEER_OPENING)) return steerIn(text.trimStart());
  const message = isInjected(text) ? text : (after(text, GATEWAY_MESSAGE) ?? text);
  const skill = SKILL.exec(message.trimStart())?.[1];
  if (skill === undefined) return isInjected(message) ? undefined : message;
  const [typed = ''] = (after(message, SKILL_ARGUMENTS) ?? '').split('[Runtime note:', 1);
  return `/${skill} ${typed.trim()}`.trimEnd();
}

/** Parts a tool's result from what the person typed while it ran, which 0.20 appends to it. */
export function splitSteer(result: string): { result: string; steer?: string } {
  const start = result.trimEnd().endsWith(STEER_CLOSING) ? result.lastIndexOf(`\n\n${STEER_OPENING}`) : -1;
  return start < 0 ? { result } : { result: result.slice(0, start), steer: steerIn(result.slice(start + 2)) };
}

/** Whether this is Hermes asking the model what to remember. The person sees neither that nor the answer. */
export const isReview = (text: string): boolean => text.trimStart().startsWith(REVIEW);

const isInjected = (text: string): boolean => INJECTED.some((start) => text.trimStart().startsWith(start));

function steerIn(wrapped: string): string {
  const end = wrapped.lastIndexOf(STEER_CLOSING);
  return wrapped
    .slice(0, end < 0 ? undefined : end)
    .replace(/^[^\n]*/, '')
    .trim();
}

/** Context may quote a marker. Cutting at the last can lose typed text, but never shows the context. */
function after(text: string, marker: string): string | undefined {
  const start = text.lastIndexOf(marker);
  return start < 0 ? undefined : text.slice(start + marker.length);
}
