// A tool's result, without what frames it for the model.
import { type LabelledOutput, labelledOutput } from '@turntail/core/provider';
import { addedToOutput } from './injected.ts';
import { type Call, partsIn } from './records.ts';

const UNTRUSTED = /^<untrusted_context(?: source="[\w-]*")?>\n(.*)\n<\/untrusted_context>$/s;
const SPILLED = /^Output too large\. Showing first [^\n]{0,100} For full output see: ([^\n]+)\n/;
const SUBAGENT_REPORT = /^Subagent '[^'\n]*' finished\.\nTermination Reason: \w+\nResult:\n/;

/** The text that a call gave the model. A call that was written again after a patch has its neighbours' results too. */
export function resultOf({ id, result }: Call): string {
  const responses = partsIn(result).flatMap(({ functionResponse }) => functionResponse ?? []);
  const { response } = responses.find((own) => own.id === id) ?? responses[0] ?? {};
  return response?.error ?? response?.output ?? '';
}

/** What a tool printed. `spilledTo` is the recorded path of a file that has more of it. */
export function readOutput(tool: string, result: string): Partial<LabelledOutput> & { spilledTo?: string } {
  // A skill's result is its instructions, which the person is not shown.
  if (tool === 'activate_skill' && result.startsWith('<activated_skill')) return {};
  const [notice = '', spilledTo] = SPILLED.exec(result) ?? [];
  const own = addedToOutput.remove(result.slice(notice.length));
  const text = UNTRUSTED.exec(own)?.[1]?.replaceAll('&lt;/untrusted_context&gt;', '</untrusted_context>') ?? own;
  const shell = tool === 'run_shell_command' ? labelledOutput(text) : undefined;
  return { ...(shell ?? { output: text.replace(SUBAGENT_REPORT, '') }), spilledTo };
}
