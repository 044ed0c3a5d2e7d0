import { type Diagnostic, type Turn, turns } from '@turntail/core';
import { addDiagnostics, type FoundSession } from '@turntail/core/internal';
import type { Command } from 'commander';
import { addCommand, type CommonFlags, type WithContext } from '../context.ts';
import { findSession } from '../find-session.ts';
import { plainJson, plainLine, type Terminal } from '../terminal.ts';
import { warnOfSkips } from '../warnings.ts';

/** A turn without its replies. Its number counts from 1 along the active branch, whatever the filter. */
type Listed = { number: number } & Pick<Turn, 'id' | 'prompt' | 'toolCounts' | 'usage'> & { omitted?: ['prompt'] };

/** Adds `turntail turns`. */
export function addTurns(program: Command, withContext: WithContext): void {
  addCommand(program, 'turns [session]', "list a session's completed turns, with the tools that each used")
    .option('--filter <text>', 'only the turns whose prompt has this text, in any case')
    .action((name: string | undefined, flags: CommonFlags & { filter?: string }) =>
      withContext(flags, async (context) => {
        const { out, err, signal } = context;
        const found = await findSession(context, name);
        const { listed, diagnostics } = await completedTurns(found, flags.filter ?? '', signal);
        await warnOfSkips(err, diagnostics);
        if (flags.json) return out.print(plainJson({ session: found.session, turns: listed, diagnostics }));

        for (const line of out.isInteractive ? await rows(listed, out) : listed.map(fields)) await out.print(line);
        if (!listed.length) await err.print(`No turn ${flags.filter ? 'matches the filter' : 'is complete yet'}.`);
      }),
    );
}

async function completedTurns(
  { reader, ref }: FoundSession,
  filter: string,
  signal: AbortSignal,
): Promise<{ listed: Listed[]; diagnostics?: Diagnostic[] }> {
  const fold = (text: string) => text.normalize().toLowerCase().replace(/\s+/g, ' ');
  const wanted = fold(filter);
  const listed: Listed[] = [];
  let diagnostics: Diagnostic[] | undefined;
  let newer = 0;
  let cursor: string | null = null;
  do {
    const page = await turns(reader, ref, { cursor, limit: Infinity, signal });
    for (const { id, prompt, toolCounts, usage, complete, omitted } of page.turns.toReversed()) {
      const mark: Listed['omitted'] = omitted?.includes('prompt') ? ['prompt'] : undefined;
      if (complete && fold(prompt).includes(wanted))
        listed.push({ number: newer, id, prompt, toolCounts, usage, omitted: mark });
      newer++;
    }
    if (page.diagnostics) diagnostics = addDiagnostics(diagnostics, page.diagnostics);
    cursor = page.cursor;
  } while (cursor);
  // Pages come newest first, so a turn's number is known only once all have been counted.
  return { listed: listed.reverse().map((turn) => ({ ...turn, number: newer - turn.number })), diagnostics };
}

/** The most used tool first, as in `read×2, edit×1`. */
const summaryOf = ({ toolCounts }: Listed): string =>
  Object.entries(toolCounts)
    .sort(([, a], [, b]) => b - a)
    .map(([name, count]) => `${plainLine(name)}×${count}`)
    .join(', ');

/** A prompt on one line, with an ellipsis if it was cut short. */
const promptOf = ({ prompt, omitted }: Listed): string => plainLine(prompt) + (omitted ? '…' : '');

/** For a pipe: values separated by tabs. */
const fields = (turn: Listed): string => [turn.number, promptOf(turn), summaryOf(turn)].join('\t');

/** For a person: each prompt cut to the terminal, and the tools below it. */
async function rows(listed: Listed[], { paint, width }: Terminal): Promise<string[]> {
  const { truncate } = await import('../columns.ts');
  const digits = String(listed.at(-1)?.number).length;
  return listed.map((turn) => {
    const prompt = truncate(promptOf(turn), width - digits - 2) || paint.dim('(no text)');
    const summary = summaryOf(turn);
    const tools = summary && `\n${' '.repeat(digits)}  ${paint.dim(summary)}`;
    return `${paint.yellow(String(turn.number).padStart(digits))}  ${prompt}${tools}`;
  });
}
