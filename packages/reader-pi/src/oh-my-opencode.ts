// How Oh My OpenCode differs from Pi. Its engine, senpi, is a fork of Pi.
import { join } from 'node:path';
import { HistoryError, type Reader, type ReaderOptions } from '@turntail/core';
import { defineJsonlReader, type JsonlFormat } from '@turntail/core/jsonl';
import { type Place, quote, type Scan, toolCall } from '@turntail/core/provider';
import * as z from 'zod/mini';
import { partsBy, partsOf } from './entries.ts';
import { describe, type Facts, summaryRules } from './facts.ts';
import { identify, locate, sessionFolders } from './locate.ts';
import { type PlanRecord, planFinder } from './plan.ts';
import { decode as decodeCommon, Phases, Tasks } from './records.ts';
import { skim } from './skim.ts';
import { finishCall, TOOLS } from './tools.ts';

const TODO_STATE = 'senpi.todo-state';
const TodoState = z.union([
  z.object({ data: z.object({ schema: z.optional(z.literal('v2')), phases: Phases }) }),
  // Older releases have one flat list.
  z.object({ data: z.object({ todos: Tasks }) }),
]);

const OMO_TOOLS: typeof TOOLS = { ...TOOLS, todo: ['plan', 'task', 'op'], todowrite: ['plan'], task: ['agent'] };
const tools = { startCall: toolCall.bind(undefined, OMO_TOOLS), finishCall };

function decode(value: object, scan: Scan): PlanRecord | undefined {
  const record = decodeCommon(value, scan);
  if (record?.type === 'custom' && record.customType === TODO_STATE) {
    const state = TodoState.safeParse(value).data?.data;
    return { ...record, plan: !state ? 'invalid' : 'phases' in state ? state.phases : state.todos };
  }
  if (record?.message?.role === 'toolResult' && Array.isArray(record.message.content)) {
    // Reminders to the model ride on the end of results, as blocks of their own.
    record.message.content = record.message.content.filter(
      (block) => !(block?.type === 'text' && /^\s*<system-reminder>.*<\/system-reminder>\s*$/s.test(block.text)),
    );
  }
  return record;
}

function roots({ home, env }: Place): string[] {
  const moved = env.OMO_CODING_AGENT_DIR || env.SENPI_CODING_AGENT_DIR || env.PI_CODING_AGENT_DIR;
  const agents = moved ? [moved] : [join(home, '.omo', 'agent'), join(home, '.senpi', 'agent'), join(home, '.omo')];
  return agents.flatMap((agent) => sessionFolders(home, agent, env.OMO_CODING_AGENT_SESSION_DIR));
}

const provider: JsonlFormat<PlanRecord, Facts> = {
  id: 'omo',
  name: 'Oh My OpenCode',
  aliases: ['ohmyopencode'],
  variable: 'OMO_CODING_AGENT_DIR',
  topFolders: ['sessions'],
  roots,
  locate,
  identify,
  decode,
  skim,
  summary: summaryRules,
  describe(facts, { path }) {
    const [summary, named] = [describe(facts), identify(path).id];
    if (!summary || named === undefined || summary.id === named) return summary;
    throw new HistoryError(
      'corrupt',
      `${quote(path)} is named after session ${quote(named)}, but its header is not that session's. Give the file its own name back, or restore it.`,
    );
  },
  parts: partsBy((located) => partsOf(located, tools)),
};

/** A reader of Oh My OpenCode's sessions, under `$OMO_CODING_AGENT_DIR` or `~/.omo/agent`. */
export const ohMyOpenCode = (options?: ReaderOptions): Reader =>
  defineJsonlReader({ ...provider, plan: planFinder(`"${TODO_STATE}"`) })(options);
