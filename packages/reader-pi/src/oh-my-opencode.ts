// How Oh My OpenCode differs from Pi. Its engine, senpi, is a fork of Pi.
import { join, sep } from 'node:path';
import { HistoryError, type Reader, type ReaderOptions } from '@turntail/core';
import { defineJsonlReader, isCopy, type JsonlFormat, type Located } from '@turntail/core/jsonl';
import { type Place, quote, type Scan, type ToolTable, withoutReminders } from '@turntail/core/provider';
import * as z from 'zod/mini';
import { partsBy, partsOf, type RecordPart } from './entries.ts';
import { describe, type Facts, summaryRules, timeOf } from './facts.ts';
import { createdAt, identify, locate, type Report, resumeBy, sessionFolders } from './locate.ts';
import { isHookFollowUp, STOP_STATE, type StopRecord, StopState } from './oh-my-opencode-hooks.ts';
import { type PlanRecord, planFinder } from './plan.ts';
import { readContent } from './prompts.ts';
import { decode as decodeCommon, Phases, Tasks } from './records.ts';
import { skim } from './skim.ts';
import { spend } from './spend.ts';
import { failureOf, finishCall, startCall, TOOLS } from './tools.ts';
import type { Sequel } from './turn-state.ts';

const TODO_STATE = 'senpi.todo-state';
const TodoState = z.union([
  z.object({ data: z.object({ schema: z.optional(z.literal('v2')), phases: Phases }) }),
  // Older releases have one flat list.
  z.object({ data: z.object({ todos: Tasks }) }),
]);

/** The custom records after which the model goes on with no prompt. */
const WAKING = new Set<string | undefined>(['goal-continuation', 'loop-tick']);
const FEEDBACK = 'The user rejected permission to use this specific tool call with the following feedback: ';

const OMO_TOOLS: ToolTable = {
  ...TOOLS,
  todo: ['plan', 'task', 'op'],
  todowrite: ['plan'],
  task: ['agent', 'description'],
  look_at: ['read'],
  monitor: ['execute'],
  create_goal: ['other', 'objective'],
};
const tools = {
  startCall: (id: string, name: string, input: unknown) => startCall(id, name, input, OMO_TOOLS),
  finishCall,
};

type OmoRecord = PlanRecord & StopRecord;

function decode(value: object, scan: Scan): OmoRecord | undefined {
  const record = decodeCommon(value, scan);
  if (record?.type === 'custom' && record.customType === TODO_STATE) {
    const state = TodoState.safeParse(value).data?.data;
    return { ...record, plan: !state ? 'invalid' : 'phases' in state ? state.phases : state.todos };
  }
  if (record?.customType === STOP_STATE) return { ...record, stopState: StopState.safeParse(value).data?.data };
  return record && WAKING.has(record.customType) ? { ...record, signal: 'continues' } : record;
}

/** Words that the person typed while refusing a call are stored only in its result. They are a prompt that follows it. */
function meaning(located: Located<OmoRecord>, sequel: Sequel): RecordPart[] {
  const parts = partsOf(located, sequel, tools);
  const { id, timestamp, message } = located.record;
  if (message?.role !== 'toolResult' || !message.isError) return parts;
  const output = withoutReminders(readContent(message.content).text);
  const text = output.startsWith(FEEDBACK) && failureOf(output) === 'denied' ? output.slice(FEEDBACK.length) : '';
  return text.trim() ? [{ id: `${id}:feedback`, role: 'user', timestamp, text }, ...parts] : parts;
}

function roots({ home, env }: Place, report?: Report): string[] {
  const moved = env.OMO_CODING_AGENT_DIR || env.SENPI_CODING_AGENT_DIR || env.PI_CODING_AGENT_DIR;
  const agents = moved ? [moved] : [join(home, '.omo', 'agent'), join(home, '.senpi', 'agent'), join(home, '.omo')];
  return agents.flatMap((agent) => sessionFolders(home, agent, env.OMO_CODING_AGENT_SESSION_DIR, report));
}

const provider: JsonlFormat<OmoRecord, Facts> = {
  id: 'omo',
  name: 'Oh My OpenCode',
  aliases: ['ohmyopencode'],
  variable: 'OMO_CODING_AGENT_DIR',
  topFolders: ['sessions'],
  roots,
  resume: (id, paths) => resumeBy(paths[0]?.split(sep).includes('.senpi') ? 'senpi' : 'omo', '--session')(id, paths),
  locate,
  identify,
  decode,
  skim,
  spend,
  timeOf,
  createdAt,
  summary: summaryRules,
  describe(facts, { path }) {
    const summary = describe(facts);
    const named = identify(path).id;
    if (!summary || named === undefined || summary.id === named || isCopy(path)) return summary;
    throw new HistoryError(
      'corrupt',
      `${quote(path)} is named after session ${quote(named)}, but its header is not that session's. Give the file its own name back, or restore it.`,
    );
  },
  parts: partsBy({ meaning, isInjected: isHookFollowUp }),
};

/** A reader of Oh My OpenCode's sessions, under `$OMO_CODING_AGENT_DIR` or `~/.omo/agent`. */
export const ohMyOpenCode = (options?: ReaderOptions): Reader =>
  defineJsonlReader({ ...provider, plan: planFinder(`"${TODO_STATE}"`) })(options);
