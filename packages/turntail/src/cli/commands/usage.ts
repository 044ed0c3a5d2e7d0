import { resolve } from 'node:path';
import { HistoryError } from '@turntail/core';
import { DIMENSIONS, type Dimension, type Spending, type Spent, spend } from '@turntail/usage';
import { type Command, InvalidArgumentError } from 'commander';
import { addCommand, type CommonFlags, type WithContext } from '../context.ts';
import { costOf, costText, figure, loadPrice, notesOn, warnOfProblems } from '../money.ts';
import { plainJson, plainLine, type Terminal } from '../terminal.ts';
import { warnOfSkips } from '../warnings.ts';

interface Flags extends CommonFlags {
  by: Dimension[];
  since?: string;
  until?: string;
  cwd?: string;
  timeZone?: string;
}

const LABELS: Record<Dimension, string> = {
  day: 'Day',
  month: 'Month',
  provider: 'Agent',
  model: 'Model',
  cwd: 'Directory',
  session: 'Session',
};
const FIGURES = ['Requests', 'Input', 'Output', 'Cache read', 'Cache write', 'Cost'];
const GAP = '  ';
const BAR_WIDTH = 16;
const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

/** Adds `turntail usage`. */
export function addUsage(program: Command, withContext: WithContext): void {
  addCommand(program, 'usage', 'add up the tokens and the cost of all sessions')
    .option('--by <groups>', `one or more of ${DIMENSIONS.join(', ')}, with commas between`, parseGroups, ['day'])
    .option('--since <date>', 'from this day on, such as 2026-03-01')
    .option('--until <date>', 'up to and including this day')
    .option('--cwd <dir>', 'only the sessions of this directory and those below it')
    .option('--time-zone <name>', "whose days are meant, such as UTC (default: the system's)")
    .action((flags: Flags) =>
      withContext(flags, async ({ readers, cwd, out, err, signal }) => {
        const { by, since: from, until: to, timeZone } = flags;
        const spending = await spend(readers, {
          ...{ by, from, to, timeZone, signal },
          ...(flags.cwd !== undefined && { cwd: resolve(cwd, flags.cwd), descendants: true }),
          price: await loadPrice(),
          onProgress: ({ sessions, total }) =>
            err.status(`Reading ${total} sessions: ${Math.floor((100 * sessions) / total)}%`),
        }).finally(() => err.status(''));

        await warnOfProblems(err, spending);
        await warnOfSkips(err, spending.diagnostics, 'the sessions');
        const [problem] = spending.problems;
        if (problem && spending.total.requests === 0) {
          throw new HistoryError(problem.code, 'No request was found in what could be read.');
        }
        if (flags.json) await out.print(plainJson(spending));
        else await out.print([...table(spending, by, out), ...notesOn(spending).map(out.paint.dim)].join('\n'));
      }),
    );
}

function parseGroups(text: string): Dimension[] {
  return [...new Set(text.split(','))].map((name) => {
    const dimension = DIMENSIONS.find((known) => known === name.trim());
    if (dimension) return dimension;
    throw new InvalidArgumentError(`It must be one or more of ${DIMENSIONS.join(', ')}, with commas between.`);
  });
}

/** Rows by time stay in their order. Others are sorted with the largest last, next to the total. */
function table({ rows, total }: Spending, by: Dimension[], { paint, width }: Terminal): string[] {
  if (rows.length === 0) return ['No requests were found.'];
  const sizeOf = (spent: Spent) => (costOf(total) ? (costOf(spent) ?? 0) : tokensIn(spent));
  const sorted = by[0] === 'day' || by[0] === 'month' ? rows : rows.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  const cells = [
    [...by.map((dimension) => LABELS[dimension]), ...FIGURES],
    ...sorted.map((row) => [...by.map((dimension) => plainLine(row[dimension] ?? 'unknown')), ...figuresOf(row)]),
    [...by.map((_, column) => (column === 0 ? 'Total' : '')), ...figuresOf(total)],
  ];
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  const align = (cell: string, column: number) => cell[column < by.length ? 'padEnd' : 'padStart'](widths[column] ?? 0);
  const [heading = '', ...lines] = cells.map((row) => row.map(align).join(GAP));
  const totalLine = lines.pop() ?? '';

  const barWidth = Math.max(0, Math.min(BAR_WIDTH, width - heading.length - GAP.length));
  const largest = sorted.reduce((most, row) => Math.max(most, sizeOf(row)), 0);
  const bars = sorted.map((row) => bar((barWidth * sizeOf(row)) / largest));
  const withBars = lines.map((line, index) => (bars[index] ? line + GAP + paint.cyan(bars[index]) : line));
  return [paint.dim(heading), ...withBars, paint.bold(totalLine)];
}

function figuresOf(spent: Spent): string[] {
  const { input, output, cacheRead, cacheWrite } = spent.usage;
  const counts = [spent.requests, input, output, cacheRead, cacheWrite];
  return [...counts.map((count) => (count === undefined ? '-' : figure(count))), costText(spent)];
}

const tokensIn = ({ usage }: Spent): number => Object.values(usage).reduce((sum, count) => sum + count, 0);

/** A bar of this many columns, to the next eighth. */
function bar(columns: number): string {
  const eighths = Math.ceil(columns * 8) || 0;
  return '█'.repeat(Math.floor(eighths / 8)) + EIGHTHS[eighths % 8];
}
