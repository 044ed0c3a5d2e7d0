// What Copilot writes in the person's name without a `source` or a flag. It keeps most additions apart, in `transformedContent`.
import { injectedText } from '@turntail/core/provider';

/** The text in a prompt that nobody typed. */
export const injected = injectedText([
  { what: 'the end of a background task', releases: '1.0.24 on', element: 'system_notification' },
  { what: 'a reminder for the model', releases: '1.0.24 and earlier', element: 'reminder' },
  {
    what: "autopilot's demand to go on",
    releases: '1.0.24',
    opening: 'You have not yet marked the task as complete using the task_complete tool.',
  },
]);
