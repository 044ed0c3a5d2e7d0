import type { Usage } from '@turntail/core';
import { type Stats, stats, type ToolStats } from '@turntail/trace';
import { type Spending, spend } from '@turntail/usage';
import type { Command } from 'commander';
import { addCommand, type CommonFlags, type WithContext } from '../context.ts';
import { findSession } from '../find-session.ts';
import { costOf, costText, figure, loadPrice, warnOfProblems } from '../money.ts';
import { duration, renderHeading } from '../render.ts';
import { type Paint, plainJson, plainLine } from '../terminal.ts';
import { warnOfSkips } from '../warnings.ts';

type Row = [label: string, value: string];

const TOKEN_NAMES: [keyof Usage, string][] = [
  ['input', 'in'],
  ['output', 'out'],
  ['cacheRead', 'cache read'],
  ['cacheWrite', 'cache write'],
];

/** Adds `turntail stats`. */
export function addStats(program: Command, withContext: WithContext): void {
  addCommand(program, 'stats [session]', "count the turns, tool calls and tokens of a session's active branch").action(
    (name: string | undefined, flags: CommonFlags) =>
      withContext(flags, async (context) => {
        const { out, err, signal } = context;
        const { reader, ref, session } = await findSession(context, name);
        const counted = await stats(reader, ref, { signal });
        await warnOfSkips(err, counted.diagnostics);
        const spending = await spend(reader, { session: ref, price: await loadPrice(), signal });
        await warnOfProblems(err, spending);
        if (flags.json) return out.print(plainJson({ session, ...counted, spent: spending.total }));
        const rows = await table([...rowsOf(counted), ['Cost', costLine(spending)]], out.paint);
        await out.print([...renderHeading(session, out.paint), '', ...rows].join('\n'));
      }),
  );
}

function rowsOf({ turns, entries, durationMs, toolCalls, tools, usage, usageCovers, models }: Stats): Row[] {
  const scope = usageCovers === 'session' ? " (the agent's running totals, which may include undone turns)" : '';
  return [
    ['Turns', figure(turns)],
    ['Entries', figure(entries.total)],
    ['Duration', durationMs === undefined ? 'not recorded' : duration(durationMs)],
    ['Tool calls', figure(toolCalls)],
    ...tools.map((tool): Row => [`  ${plainLine(tool.name)}`, outcomesOf(tool)]),
    ['Tokens', tokens(usage) + scope],
    ...models.flatMap(({ model = 'unnamed model', usage }): Row[] =>
      usage ? [[`  ${plainLine(model)}`, tokens(usage)]] : [],
    ),
  ];
}

function costLine({ total }: Spending): string {
  if (costOf(total) === undefined) return Object.keys(total.usage).length > 0 ? 'no price is known' : 'not recorded';
  const basis = total.estimatedUsd === undefined ? 'as recorded' : 'at list prices';
  const unpriced = total.unpriced > 0 ? `; requests with no known price: ${figure(total.unpriced)}` : '';
  return `${costText(total)} ${basis}, with subagents and undone turns${unpriced}`;
}

async function table(rows: Row[], paint: Paint): Promise<string[]> {
  const { columnWidths, pad } = await import('../columns.ts');
  const [width] = columnWidths(rows);
  return rows.map(([label, value]) => `${paint.dim(pad(label, width))}  ${value}`);
}

const outcomesOf = ({ outcomes }: ToolStats): string =>
  Object.entries(outcomes)
    .sort(([, a], [, b]) => b - a)
    .map(([status, count]) => `${figure(count)} ${status}`)
    .join(', ');

const tokens = (usage: Usage = {}): string =>
  TOKEN_NAMES.flatMap(([field, name]) => (usage[field] === undefined ? [] : `${figure(usage[field])} ${name}`)).join(
    ', ',
  ) || 'not recorded';
