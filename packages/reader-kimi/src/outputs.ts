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
const PREVIEW_OPENING = /^Tool output exceeded \d+ characters.*\n(?:\w+: .*\n)+\n\[preview: chars .*\n/;
const PREVIEW_GAP = /\n\n(?:\[elided: chars .*\n\n)?\[preview: chars .*\n/;
const PREVIEW_CLOSING = /\ntask_id: \S+\noutput_size_bytes: \d+(?:\nnext_step: .*)?$/;
const LONG_LINES = /\n\[Per-line truncation occurred;.*\noutput_path: .*\nnext_step: .*/;

const PLAN_APPROVED = /^Exited plan mode\. .*?^## (?:Approved )?Plan\b[^\n]*\n/ms;

/** A result as the person saw it. `isPartial` says that Kimi kept only some of it. */
export function readOutput(tool: string, result: string): { output?: string; isPartial: boolean } {
  // Kimi adds a reminder to the result of a call that the model keeps repeating.
  const stored = withoutReminders(result);
  const output = PREVIEW_OPENING.test(stored)
    ? stored.replace(PREVIEW_OPENING, '').replace(PREVIEW_GAP, '\n…\n').replace(PREVIEW_CLOSING, '')
    : stored.replace(LONG_LINES, '');
  return { output: unwrap(tool, output), isPartial: output !== stored };
}

function unwrap(tool: string, text: string): string | undefined {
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
