// What Gemini CLI writes in the person's name, or adds to a tool's output. No field marks any of it.
import { injectedText } from '@turntail/core/provider';

/** The text in a part of a `user` message that nobody typed. */
export const injected = injectedText([
  {
    // GEMINI.md may hold the closing tag, so all of the part goes.
    what: 'the date, the folders and GEMINI.md, which open a session or a subagent',
    releases: '0.47 on',
    pattern: /^<(session_context|loaded_context)>\n.*<\/\1>\s*$/s,
  },
  { what: "a hook's output", releases: '0.72 and earlier', element: 'hook_context' },
  {
    what: "a compaction's summary, in a file that was converted or imported",
    releases: '0.72 and earlier',
    element: 'state_snapshot',
  },
  {
    what: 'the note that replaces dropped history',
    releases: '0.72',
    opening: '### [System Note: Conversation History Truncated]',
  },
  {
    what: "the editor's open files",
    releases: '0.72 and earlier',
    opening: "Here is the user's editor context as a JSON object.",
  },
  {
    what: "a change to the editor's open files",
    releases: '0.72 and earlier',
    opening: "Here is a summary of changes in the user's editor context, in JSON format.",
  },
  { what: 'the nudge after a loop', releases: '0.72', opening: 'System: Potential loop detected.' },
  { what: 'the nudge after a broken stream', releases: 'before 0.72', pattern: /^System: Please continue\.$/ },
  {
    what: 'the nudges after an empty response',
    releases: '0.72',
    pattern: /^\[System: You (?:previously|successfully executed) [^\n]{0,300}\]$/,
  },
  {
    what: 'the note on leaving plan mode',
    releases: '0.72',
    opening: 'User has manually exited Plan Mode. Switching to ',
  },
  {
    what: 'the output of a command that ran in the background',
    releases: '0.72',
    opening: 'Background execution update:\n<background_output>',
  },
  {
    what: "a subagent's last warning",
    releases: '0.72',
    pattern: /^You have [^.\n]{0,60}\. You have one final chance to complete the task .*/s,
  },
  {
    what: 'tool results, stored as text',
    releases: 'those that store a prompt as one string',
    pattern: /^(?:\[Function Response: [^\]\n]*\])+$/,
  },
]);

/** The text in a tool's output that is for the model alone. */
export const addedToOutput = injectedText([
  {
    what: 'the GEMINI.md of a folder that the call touched',
    releases: '0.72',
    pattern: /\n\n--- Newly Discovered Project Context ---\n.*/s,
  },
  { what: "a hook's output", releases: '0.72 and earlier', element: 'hook_context' },
  {
    what: 'the note that a hook changed the arguments',
    releases: '0.72',
    pattern: /\n\n\[System\] Tool input parameters [^\n]{0,500}by a hook before execution\.$/,
  },
]);
