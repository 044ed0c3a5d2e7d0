import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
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
/** In a narrow terminal, the names that start a row are cut, but to no fewer columns than this. */
const NAME_WIDTH = 13;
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
        tuneForOnePass();
        const price = await loadPrice();
        // At the other end of a pipe, a program such as a pager may be drawing on the same screen.
        const showsProgress = out.isInteractive || out.isFile;
        const spending = await spend(readers, {
          ...{ by, from, to, timeZone, price, signal },
          ...(flags.cwd !== undefined && { cwd: resolve(cwd, flags.cwd), descendants: true }),
          onProgress: ({ sessions, total }) => {
            if (showsProgress) err.status(`Reading ${total} sessions: ${Math.floor((100 * sessions) / total)}%`);
          },
        }).finally(() => err.status(''));

        await warnOfProblems(err, spending);
        await warnOfSkips(err, spending.diagnostics, 'the sessions');
        const [problem] = spending.problems;
        if (problem && spending.total.requests === 0) {
          throw new HistoryError(problem.code, 'No request was found in what could be read.');
        }
        if (flags.json) await out.print(plainJson(spending));
        else await out.print([...(await table(spending, by, out)), ...notesOn(spending).map(out.paint.dim)].join('\n'));
      }),
    );
}

/**
 * V8's defaults suit a program that runs for long. Here its young generation would grow by up to 120 MB to no purpose, and
 * inlining would cost the compiler more than it saves.
 */
function tuneForOnePass(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  // Collecting so small a generation takes less than waking other threads for it does.
  setFlagsFromString('--no-parallel-scavenge');
  setFlagsFromString('--no-turbo-inlining');
  // Node 20 optimizes a function after some hundreds of calls, which never repays for one that runs once for each session.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=300000');
}

function parseGroups(text: string): Dimension[] {
  return [...new Set(text.split(','))].map((name) => {
    const dimension = DIMENSIONS.find((known) => known === name.trim());
    if (dimension) return dimension;
    throw new InvalidArgumentError(`It must be one or more of ${DIMENSIONS.join(', ')}, with commas between.`);
  });
}

/** Rows by time stay in their order. Others are sorted with the largest last, next to the total. */
async function table({ rows, total }: Spending, by: Dimension[], { paint, width }: Terminal): Promise<string[]> {
  if (rows.length === 0) return ['No requests were found.'];
  const { columnWidths, pad, truncate, widthOf } = await import('../columns.ts');
  const sizeOf = (spent: Spent) => (costOf(total) ? (costOf(spent) ?? 0) : tokensIn(spent));
  const sorted = by[0] === 'day' || by[0] === 'month' ? rows : rows.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  const cells = [
    [...by.map((dimension) => LABELS[dimension]), ...FIGURES],
    ...sorted.map((row) => [...by.map((dimension) => plainLine(row[dimension] ?? 'unknown')), ...figuresOf(row)]),
    [...by.map((_, column) => (column === 0 ? 'Total' : '')), ...figuresOf(total)],
  ];
  const widths = narrowed(columnWidths(cells), by.length, width);
  const align = (cell: string, column: number) => {
    const columns = widths[column] ?? 0;
    if (column >= by.length) return pad(cell, columns, 'start');
    return pad(truncate(cell, columns, by[column] === 'cwd' ? 'start' : 'end'), columns);
  };
  const [heading = '', ...lines] = cells.map((row) => row.map(align).join(GAP));
  const totalLine = lines.pop() ?? '';

  const barWidth = Math.max(0, Math.min(BAR_WIDTH, width - widthOf(heading) - GAP.length));
  const largest = sorted.reduce((most, row) => Math.max(most, sizeOf(row)), 0);
  const bars = sorted.map((row) => bar((barWidth * sizeOf(row)) / largest));
  const withBars = lines.map((line, index) => (bars[index] ? line + GAP + paint.cyan(bars[index]) : line));
  return [paint.dim(heading), ...withBars, paint.bold(totalLine)];
}

/** The columns' widths, with the widest of the first few narrowed until the table fits. */
function narrowed(widths: number[], names: number, room: number): number[] {
  const result = [...widths];
  const needed = widths.reduce((sum, columns) => sum + GAP.length + columns, -GAP.length);
  for (let excess = needed - room; excess > 0; excess--) {
    const widest = Math.max(...result.slice(0, names));
    if (widest <= NAME_WIDTH) break;
    result[result.indexOf(widest)] = widest - 1;
  }
  return result;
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
