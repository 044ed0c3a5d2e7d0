// What Cline writes in the person's name in a session. A task keeps the typed text in rows of its own, and needs no rules.
import { injectedText, joinBlocks } from '@turntail/core/provider';
import type { Message } from './records.ts';

const LEGACY_WARNING = 'Warning: this is a legacy conversation, ';
const MISTAKE_STOP = /^Stopped after \d+\/\d+ consecutive mistakes \(\w+\) at iteration \d+\..*/s;
const SESSIONS = 'CLI 3.0 on, extension 4.0 on';

const injected = injectedText([
  { what: 'the note on a switch between planning and acting', releases: SESSIONS, element: 'mode_notice' },
  { what: "a hook's output", releases: SESSIONS, element: 'hook_context' },
  { what: 'an attached file', releases: SESSIONS, element: 'file_content' },
  { what: "the editor's state, in a resumed task", releases: 'extension 4.0 on', element: 'environment_details' },
  { what: 'the prompt that resumes a session', releases: SESSIONS, opening: '[TASK RESUMPTION] ' },
  { what: "the end of a resumed task's history", releases: 'extension 4.0 on', opening: LEGACY_WARNING },
  {
    what: 'the prompt that starts an approved plan',
    releases: SESSIONS,
    opening: 'The user approved switching to act mode. Continue with the approved plan now.',
  },
  { what: 'a reminder to finish', releases: SESSIONS, opening: '[SYSTEM] This run is not complete until you call ' },
  { what: "a reminder of a team's work", releases: SESSIONS, opening: '[SYSTEM] You still have team obligations. ' },
  { what: "teammates' reports", releases: SESSIONS, opening: 'System-delivered teammate async run updates:' },
  {
    what: 'the warning about a loop',
    releases: SESSIONS,
    pattern: /^Detected \d+ consecutive identical calls to `[^`\n]*`; consider trying a different approach\.$/,
  },
  { what: 'the note on a stop after mistakes, which quotes the error', releases: SESSIONS, pattern: MISTAKE_STOP },
  {
    what: 'the mark before the advice that the person gives after mistakes, and the advice if they give none',
    releases: SESSIONS,
    pattern: /^mistake_limit_reached: (?:retry with a different approach, validate tool parameters .*)?/,
  },
]);

const INPUT_START = /^\s*<user_input(?: [^<>]{0,200})?>/;
const INPUT_END = '</user_input>';
const COMMAND_START = /^\s*<user_command slash="([^"<>]{1,200})">/;
const COMMAND_END = '</user_command>';
/** What `/team` puts before the typed task. Any other command's body is a workflow or a skill. */
const TEAM_PREFIX = /^\s*spawn a team of agents for the following task:/i;

/** What the person typed of a text. Cline wraps that without escaping it, so it runs to the last closing tag. */
export function typedText(stored: string): string {
  const outer = injected.remove(stored);
  const [opening] = INPUT_START.exec(outer) ?? [];
  const end = outer.lastIndexOf(INPUT_END);
  const text = opening && end > 0 ? injected.remove(outer.slice(opening.length, end)) : outer;

  const [start, command] = COMMAND_START.exec(text) ?? [];
  const close = text.lastIndexOf(COMMAND_END);
  if (!start || close < 0) return text;
  const body = text.slice(start.length, close);
  const task = command === 'team' ? body.replace(TEAM_PREFIX, '') : '';
  return [`/${command}`, task.trim(), text.slice(close + COMMAND_END.length).trim()].filter(Boolean).join(' ');
}

/** Whether a message's own fields say that nobody typed it. */
export function isMarkedInjected(message: Message): boolean {
  const { displayRole = 'user', kind, userRunSpan } = message.metadata ?? {};
  // A prompt that steers a running turn starts no run, as a reminder starts none. Only its wrapper tells them apart.
  const isReminder = userRunSpan === 0 && !textsOf(message).some((text) => INPUT_START.test(text));
  return displayRole !== 'user' || kind !== undefined || isReminder;
}

/** Whether Cline wrote a message to say that it gave up after too many mistakes. */
export const stopsAfterMistakes = (message: Message): boolean =>
  message.role === 'user' && MISTAKE_STOP.test(textsOf(message)[0] ?? '');

/** A message's text as it is stored. */
export const textsOf = ({ content }: Message): string[] =>
  content.flatMap((block) => (block.type === 'text' ? block.text : []));

/** What the person typed in a message. It is empty if they typed none of it. */
export const promptText = (message: Message): string =>
  message.role !== 'user' || isMarkedInjected(message) ? '' : joinBlocks(textsOf(message).map(typedText));

/** Whether a message ends the model's old history, in a session that was made from a task. */
export const endsLegacyHistory = (message: Message): boolean =>
  message.role === 'user' && textsOf(message).some((text) => text.startsWith(LEGACY_WARNING));
