// What Cursor writes inside `<user_query>` in the person's name. No field marks it, so its wording has to.
import { injectedText } from '@turntail/core/provider';

/** The text in a query that nobody typed. Transcripts name no release, so most rules give the year in which they were reported. */
export const injected = injectedText([
  {
    what: 'the follow-up to a background task',
    releases: '2026',
    opening: 'Briefly inform the user about the task result',
  },
  { what: 'the follow-up to a subagent', releases: '2026', opening: 'Perform any necessary follow-up actions' },
  {
    what: 'the follow-up to a subagent whose result is on screen',
    releases: '2026',
    pattern: /^The (?:beginning of the )?above subagent result is already visible to the user\..*/s,
  },
  {
    what: 'the request to go on after a broken response',
    releases: '2026',
    opening: 'Your previous response was interrupted. Continue from where you left off.',
  },
  {
    what: "the line before a forked subagent's task",
    releases: '2026',
    pattern: /^You are the forked subagent; continue executing your task\./,
  },
  {
    what: "the directions that follow a plan's title when the person has it built",
    releases: 'editor 2.5 on',
    pattern:
      /(?:^|\n)Implement the plan as specified, it is attached for your reference\. Do NOT edit the plan file itself\.(?:\s+To-?do's from the plan have already been created\.[^\n]*)?\s*$/,
  },
]);
