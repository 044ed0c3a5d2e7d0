// What Pi and its relatives write into a user message with no field to show it. Oh My Pi marks the rest with `attribution`.
import { injectedText } from '@turntail/core/provider';

/** The text in a user message that nobody typed. */
export const injected = injectedText([
  {
    // A file may hold the closing tag. Cutting at the last one can lose typed text, but never shows a file.
    what: 'the files that `pi @file` puts before the first prompt',
    releases: 'Pi 1.10, Oh My Pi 18.3',
    pattern: /^<file name="(?:[/\\]|[A-Za-z]:[/\\])[^"\n]*">.*<\/file>(?:\n|$)/s,
  },
  {
    what: 'a tick of a `/loop` that has no prompt of its own',
    releases: 'senpi 2026.8',
    pattern: /^# (?:\/loop tick - loop\.md (?:tasks|absent)|Autonomous loop tick)(?: \(dynamic pacing\))?\n\n.*/s,
  },
  {
    what: 'the rules that follow the prompt of a `/loop` in each tick',
    releases: 'senpi 2026.8',
    pattern:
      /\n\n(?:The fixed recurring schedule fires the next tick automatically - |As the last action of this turn, call `schedule_wakeup` with `prompt: ).*/s,
  },
]);
