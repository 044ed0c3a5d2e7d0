import type { Abortable, Diagnostic, Entry, Reader, SessionRef, ToolCall, Usage } from '@turntail/core';
import type { OpenSession } from '@turntail/core/internal';
import { addUsage, isEntry } from '@turntail/core/provider';
import { cachedAnswer } from './cache.ts';
import { type Span, widen } from './span.ts';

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

/** Counts a session's active branch. Asking again costs a change check while it is unchanged. */
export function stats(reader: Reader, ref: SessionRef, { signal }: Abortable = {}): Promise<Stats> {
  return cachedAnswer(reader, ref, { about: ['stats'], answer: (session) => count(session, signal), signal });
}

async function count(session: OpenSession, signal?: AbortSignal): Promise<Stats> {
  const entries = { total: 0, user: 0, assistant: 0, notice: 0 };
  const tools = new Map<string, ToolStats>();
  const models = new Map<string | undefined, Stats['models'][number]>();
  const span: Span = {};
  let usage: Usage | undefined;
  let startsWithReply = false;

  const walk = session.walk({ signal });
  for await (const entry of walk) {
    if (!isEntry(entry)) continue;
    entries.total++;
    entries[entry.role]++;
    widen(span, entry.timestamp);
    if (entry.role !== 'notice') startsWithReply = entry.role === 'assistant';
    if (entry.role !== 'assistant') continue;

    for (const { name, status } of entry.tools) {
      const tool = tools.get(name) ?? { name, calls: 0, outcomes: {} };
      tool.calls++;
      tool.outcomes[status] = (tool.outcomes[status] ?? 0) + 1;
      tools.set(name, tool);
    }
    usage = addUsage(usage, entry.usage);
    const { model } = entry;
    if (!model && !entry.usage) continue;
    const later = models.get(model);
    // The walk is newest first, so moving a model to the end leaves them in reverse order of first use.
    models.delete(model);
    models.set(model, { model, responses: (later?.responses ?? 0) + 1, usage: addUsage(later?.usage, entry.usage) });
  }

  const total = usage ?? (await session.describe({ signal })).usage;
  const { startedAt, endedAt } = span;
  return {
    turns: entries.user + Number(startsWithReply),
    entries,
    toolCalls: [...tools.values()].reduce((sum, { calls }) => sum + calls, 0),
    tools: [...tools.values()].sort((a, b) => b.calls - a.calls || (a.name < b.name ? -1 : 1)),
    models: [...models.values()].reverse(),
    usage: total,
    usageCovers: total && (usage ? 'branch' : 'session'),
    ...span,
    durationMs: startedAt && endedAt ? Date.parse(endedAt) - Date.parse(startedAt) : undefined,
    diagnostics: walk.diagnostics.length > 0 ? walk.diagnostics : undefined,
  };
}
