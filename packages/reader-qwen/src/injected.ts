// What Qwen Code adds to a prompt that the person typed. A message that nobody typed has a `subtype` or a `provenance`.
import { injectedText } from '@turntail/core/provider';

/** The text in a part of a prompt that nobody typed. */
export const injected = injectedText([
  { what: "a hook's output", releases: '0.24', element: 'qwen:user-prompt-submit-context' },
  { what: 'a reminder for the model', releases: '0.24 and earlier', element: 'system-reminder' },
  { what: "a background task's report, in a subagent's file", releases: '0.24', element: 'task-notification' },
  {
    what: 'the note before words that were typed while a tool ran',
    releases: '0.24',
    pattern: /^\[User message received during tool execution\]: /,
  },
]);
