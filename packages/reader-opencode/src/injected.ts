// OpenCode flags nearly all that it adds to a prompt as `synthetic`. These are the texts that have no flag.
import { injectedText } from '@turntail/core/provider';

/** What OpenCode and its popular plugins write in the person's name. */
export const INJECTED = injectedText([
  {
    what: 'a message that the Oh My OpenCode plugin sends by itself, which ends with its marker',
    releases: 'any, with that plugin',
    pattern: /^[\s\S]*\n<!-- OMO_INTERNAL_INITIATOR -->\s*$/,
  },
  {
    what: 'an order of the Oh My OpenCode plugin to go on working',
    releases: 'any, with that plugin',
    opening: '[SYSTEM DIRECTIVE: OH-MY-OPENCODE',
  },
  { what: "a plugin's or an editor's reminder to the model", releases: 'all', element: 'system-reminder' },
  {
    what: "the line before a subagent's task",
    releases: '2.x',
    pattern: /^You are a subagent spawned by another session\.\n/,
  },
]);
