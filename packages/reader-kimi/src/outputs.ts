// Kimi frames several kinds of result with fields and directions for the model. The person is shown what lies inside.
import { withoutReminders } from '@turntail/core/provider';

/** The fields that open a subagent's result, and then the heading of its answer or of its failure. */
const AGENT_OPENING = /^(?:\w+: .*\n){0,8}?agent_id: .*\n(?:.+\n){0,8}\n(?:\[summary\]\n|subagent error: )/;
const AGENT_CLOSING = /\n(?:resume_hint: Continue with Agent\(.*(?:\nnext_step: .*)?|next_step: .*)$/;
const SWARM_TAGS =
  /^<\/?agent_swarm_result>$\n?|^<resume_hint>.*\n|^<(?:summary|subagent [^>\n]*)>|<\/(?:summary|subagent)>$/gm;

/** The fields of a command or a subagent that goes on in the background. */
const BACKGROUND = /^task_id: \S+\n(?:.+\n){0,8}?automatic_notification: true\n/;
const OUTPUT_SO_FAR = '\n\nforeground_output:\n';

/** What stands before, between and after the two ends of an output that was too long to keep. */
const PREVIEW_OPENING = /^Tool output exceeded \d+ characters.*\n(?:\w+: .*\n)+\n\[preview(?:: chars .*|\])\n/;
const PREVIEW_GAP = /\n\n(?:\[elided: chars .*\n\n)?\[preview: chars .*\n/;
const PREVIEW_CLOSING = /\ntask_id: \S+\noutput_size_bytes: \d+(?:\nnext_step: .*)?$/;
/** The note after an output whose long lines were cut or, before 2.1, after the start of a command's. */
const SAVED_NOTE =
  /\n(?:\[Per-line truncation occurred;.*|\n\[Full output saved\]\ntask_id: .*)\noutput_path: .*\n(?:output_size_bytes: .*\n)?next_step: .*/;
const SAVED_PATH = /^output_path: (.+)/m;
/** A file that holds only the start of an output cannot stand for all of it. */
const SAVED_IN_PART = /^.*the first \d+ characters/m;
/** The last line of a command that failed. Kimi states no code for one that succeeded. */
const EXIT_CODE = /(?:^|\n)Command failed with exit code: (-?\d+)\..*$/;

const PLAN_APPROVED = /^Exited plan mode\. .*?^## (?:Approved )?Plan\b[^\n]*\n/ms;

/** A result as the person saw it. */
interface Shown {
  output?: string;
  /** Whether the record has only some of it. */
  isPartial: boolean;
  /** Where Kimi says that it saved all of it. */
  savedPath?: string;
}

/** Takes the frame off a result. */
export function readOutput(tool: string, result: string): Shown {
  // Kimi adds a reminder to the result of a call that the model keeps repeating.
  const stored = withoutReminders(result);
  const opening = PREVIEW_OPENING.exec(stored)?.[0];
  const note = opening ?? SAVED_NOTE.exec(stored)?.[0];
  if (!note) return { output: unwrap(tool, stored), isPartial: false };

  const kept = opening ? stored.slice(opening.length).replace(PREVIEW_GAP, '\n…\n') : stored.replace(note, '');
  const savedPath = SAVED_IN_PART.test(note) ? undefined : SAVED_PATH.exec(note)?.[1];
  return { output: unwrap(tool, kept.replace(PREVIEW_CLOSING, '')), isPartial: true, savedPath };
}

/** The exit code at the end of a failed command's output. */
export function exitCodeIn(output = ''): number | undefined {
  const code = EXIT_CODE.exec(output.slice(-200))?.[1];
  return code === undefined ? undefined : Number(code);
}

/** A tool's own output, without the fields and directions around it. */
export function unwrap(tool: string, text: string): string | undefined {
  if ((tool === 'Bash' || tool === 'Agent') && BACKGROUND.test(text)) {
    const at = text.indexOf(OUTPUT_SO_FAR);
    return at < 0 ? undefined : text.slice(at + OUTPUT_SO_FAR.length);
  }
  if (tool === 'Agent' && AGENT_OPENING.test(text)) {
    return text.replace(AGENT_OPENING, '').replace(AGENT_CLOSING, '').trimEnd();
  }
  if (tool === 'AgentSwarm') return text.replace(SWARM_TAGS, '').trimEnd();
  return tool === 'ExitPlanMode' ? text.replace(PLAN_APPROVED, '') : text;
}
