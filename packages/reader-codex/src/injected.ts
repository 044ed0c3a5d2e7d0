// Text that Codex or one of its apps writes in the person's name. Apps' context before a request is in app-context.ts.
import { type InjectedRule, injectedText } from '@turntail/core/provider';

/** `extent` says whether the text is always a `whole` message, or can be `part` of one that also has typed words. */
const RULES: (InjectedRule & { extent: 'whole' | 'part' })[] = [
  // These are submitted as prompts, so they have the same event as typed text.
  { what: 'a scheduled wake-up of the thread', releases: 'desktop app', extent: 'whole', element: 'heartbeat' },
  { what: "another thread's message", releases: 'desktop app, 0.177', extent: 'whole', element: 'codex_delegation' },
  { what: "the in-app browser's state", releases: 'desktop app', extent: 'part', element: 'in-app-browser-context' },
  {
    what: 'the page that is open',
    releases: 'desktop app',
    extent: 'part',
    element: 'external_codex_apps_open_page',
  },
  {
    what: "the header before a scheduled task's instructions",
    releases: 'desktop app',
    extent: 'part',
    pattern: /^Automation: .*\r?\nAutomation ID: .*\r?\nAutomation memory: .*(?:\r?\nLast run: .*)?/,
  },
  {
    what: 'the rest of a voice transcript',
    releases: '0.177',
    extent: 'whole',
    pattern: /^<realtime_delegation>\s*<source>transcript_tail_flush<\/source>[\s\S]*/,
  },

  // These go only to the model. They matter in rollouts without events, and in releases that gave them one.
  {
    what: 'instruction files',
    releases: '2025 on',
    extent: 'whole',
    pattern: /^# AGENTS\.md instructions(?: for .*\S)?\r?\n\s*<INSTRUCTIONS>[\s\S]*<\/INSTRUCTIONS>/,
  },
  { what: 'instruction files', releases: '2025', extent: 'whole', element: 'user_instructions' },
  { what: 'the directory and sandbox', releases: '2025 on', extent: 'whole', element: 'environment_context' },
  { what: "a review's findings", releases: '2025 on', extent: 'whole', element: 'user_action' },
  { what: "a `!` command's output", releases: '2025 on', extent: 'whole', element: 'user_shell_command' },
  { what: "a skill's body", releases: '2025 on', extent: 'whole', element: 'skill' },
  { what: 'the note after an interrupt', releases: '2026 on', extent: 'whole', element: 'turn_aborted' },
  { what: "a hook's output", releases: '2026 on', extent: 'whole', element: 'hook_prompt' },
  { what: "a subagent's result", releases: '2026 on', extent: 'whole', element: 'subagent_notification' },
  { what: 'the reminder of a goal', releases: '2026', extent: 'whole', element: 'goal_context' },
  { what: 'goals and other steering', releases: '2026 on', extent: 'whole', element: 'codex_internal_context' },
  { what: 'plugins to suggest', releases: '2026 on', extent: 'whole', element: 'recommended_plugins' },
  { what: "agents' posts", releases: '0.177', extent: 'whole', element: 'agent_message_board_notification' },
  {
    what: 'a warning about patches',
    releases: '2025 to 2026',
    extent: 'whole',
    pattern: /^Warning: apply_patch was requested via \w+\. Use the apply_patch tool instead of exec_command\./,
  },
  {
    what: 'a warning about open processes',
    releases: '2025 to 2026',
    extent: 'whole',
    pattern: /^Warning: The maximum number of unified exec processes you can keep open is .*/,
  },
  {
    what: 'a warning about the account',
    releases: '2026',
    extent: 'whole',
    pattern: /^Warning: Your account was flagged for potentially high-risk cyber activity.*/,
  },
];

const allRules = injectedText(RULES);
const partRules = injectedText(RULES.filter(({ extent }) => extent === 'part'));

/** What the person typed of a message. A `whole` text that comes with other words was pasted by them, and is kept. */
export const withoutInjected = (text: string): string => (allRules.isAll(text) ? '' : partRules.remove(text));
