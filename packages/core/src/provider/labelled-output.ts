// Gemini CLI, and the agents that began as forks of it, give the model a command's result as labelled lines:
// `Command:`, `Directory:`, `Output:`, and after the output those that say how it ended. Each release leaves some out.

/** A command can have several lines, so the output is found by the two labels before it. */
const OPENING = /^(?:(?:Command: .*?\n)?Directory: [^\n]*\n)?Output: /s;
const LAST_LABEL = '\nProcess Group PGID: ';

/** What a command printed, and how it ended. */
export interface LabelledOutput {
  output: string;
  exitCode?: number;
  /** Set if it exited with another code than 0, or a signal ended it. */
  hasFailed: boolean;
}

/** Takes apart a shell tool's result in the labelled form of Gemini CLI. Undefined if it has another form. */
export function labelledOutput(result: string): LabelledOutput | undefined {
  const opening = OPENING.exec(result)?.[0];
  if (opening === undefined) return undefined;
  // Advice for the model can follow the last label.
  const end = result.lastIndexOf(LAST_LABEL);
  let output = result.slice(opening.length, end < 0 ? undefined : end);

  /** Takes the last line off the output if it has this label, and gives its value. */
  function take(label: string, value: RegExp): string | undefined {
    const start = output.lastIndexOf('\n');
    const [, found] = new RegExp(`^\\n${label}: (\\(none\\)|${value.source})$`).exec(output.slice(start)) ?? [];
    if (found !== undefined) output = output.slice(0, start);
    return found;
  }

  take('Background PIDs', /[\d, ]+/);
  const signal = take('Signal', /\w+/);
  const code = take('Exit Code', /-?\d+/);
  // Any other error stays, as a part of the output.
  take('Error', /\(none\)/);

  const isSignalled = signal !== undefined && signal !== '(none)' && signal !== '0';
  // Newer releases name the code only if it is not 0.
  const stated = code ?? (end >= 0 && !isSignalled ? '0' : undefined);
  const exitCode = stated === undefined || stated === '(none)' ? undefined : Number(stated);
  return { output: output === '(empty)' ? '' : output, exitCode, hasFailed: isSignalled || Boolean(exitCode) };
}
