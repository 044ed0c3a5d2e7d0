import type { Abortable, Diagnostic, Entry, Reader, SessionRef, ToolCall, Usage } from '@turntail/core';
import { addUsage, type Draft, defined } from '@turntail/core/provider';
import { summarize } from './cache.ts';
import { joinSpans, type Span, spanAt } from './span.ts';

/** A session's active branch in figures. Undone turns and subagents' own work are not in them. */
export interface Stats extends Span {
  /** As many as `turns()` gives, finished or not. */
  turns: number;
  entries: Record<Entry['role'] | 'total', number>;
  toolCalls: number;
  /** The most used first. */
  tools: ToolStats[];
  /** In the order of first use. `model` is absent for responses that cost tokens and name none. */
  models: { model?: string; responses: number; usage?: Usage }[];
  /** All models' tokens. Absent where the store counts none. */
  usage?: Usage;
  /** `session`: the agent keeps only running totals, which may include undone turns. */
  usageCovers?: 'branch' | 'session';
  /** From the earliest entry to the latest, pauses included. */
  durationMs?: number;
  /** What had to be skipped, and so is not counted. Absent when nothing was. */
  diagnostics?: Diagnostic[];
}

/** The calls of one tool. */
export interface ToolStats {
  name: string;
  calls: number;
  /** Only the outcomes that occurred. */
  outcomes: Partial<Record<ToolCall['status'], number>>;
}

/** The figures of some consecutive entries. */
interface Tally extends Span, Pick<Stats, 'tools' | 'models'> {
  entries: Partial<Record<Entry['role'], number>>;
  /** Who speaks first in them. */
  opener?: 'user' | 'assistant';
}

/** Counts a session's active branch. Asking again reads only what has changed. */
export async function stats(reader: Reader, ref: SessionRef, { signal }: Abortable = {}): Promise<Stats> {
  const summarizerFor = () => ({ ofEntry: tallyOf, join: joinTallies });
  const { session, whole, diagnostics } = await summarize(reader, ref, { about: ['stats'], summarizerFor, signal });
  const { tools, models, opener, startedAt, endedAt } = whole;
  const { user = 0, assistant = 0, notice = 0 } = whole.entries;
  const usage = models.reduce<Usage | undefined>((sum, model) => addUsage(sum, model.usage), undefined);
  return defined({
    turns: user + Number(opener === 'assistant'),
    entries: { total: user + assistant + notice, user, assistant, notice },
    toolCalls: tools.reduce((sum, { calls }) => sum + calls, 0),
    tools: tools.sort((a, b) => b.calls - a.calls || (a.name < b.name ? -1 : 1)),
    models,
    usage: usage ?? session.usage,
    usageCovers: usage ? 'branch' : session.usage && 'session',
    startedAt,
    endedAt,
    durationMs: startedAt && endedAt ? Date.parse(endedAt) - Date.parse(startedAt) : undefined,
    diagnostics: diagnostics.length > 0 ? diagnostics : undefined,
  });
}

function tallyOf(entry: Draft): Tally {
  const { role, timestamp } = entry;
  const { tools = [], model, usage } = entry.role === 'assistant' ? entry : {};
  return {
    entries: { [role]: 1 },
    opener: role === 'notice' ? undefined : role,
    tools: tools.map(({ name, status }) => ({ name, calls: 1, outcomes: { [status]: 1 } })),
    models: model || usage ? [{ model, responses: 1, usage }] : [],
    ...spanAt(timestamp),
  };
}

function joinTallies(tallies: Tally[]): Tally {
  const entries: Tally['entries'] = {};
  const tools = new Map<string, ToolStats>();
  const models = new Map<string | undefined, Stats['models'][number]>();
  for (const tally of tallies) {
    addCounts(entries, tally.entries);
    for (const { name, calls, outcomes } of tally.tools) {
      const tool = tools.get(name) ?? { name, calls: 0, outcomes: {} };
      tool.calls += calls;
      addCounts(tool.outcomes, outcomes);
      tools.set(name, tool);
    }
    for (const { model, responses, usage } of tally.models) {
      const earlier = models.get(model);
      const sum = { model, responses: (earlier?.responses ?? 0) + responses, usage: addUsage(earlier?.usage, usage) };
      models.set(model, defined(sum));
    }
  }
  const opener = tallies.find((tally) => tally.opener)?.opener;
  return { entries, opener, tools: [...tools.values()], models: [...models.values()], ...joinSpans(tallies) };
}

function addCounts<Name extends string>(sum: Partial<Record<Name, number>>, more: Partial<Record<Name, number>>): void {
  for (const name in more) sum[name] = (sum[name] ?? 0) + (more[name] ?? 0);
}
