// What Oh My Pi's records hold beyond Pi's.
import type { Scan } from '@turntail/core/provider';
import { flag, loose, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { Details } from './oh-my-pi-tools.ts';
import { readContent } from './prompts.ts';
import { Content, decode as decodeCommon, isBlank, type PiRecord, type ResultMessage } from './records.ts';

const Extras = z.object({
  title: text,
  updatedAt: text,
  agent: text,
  attribution: text,
  content: loose(Content),
  details: loose(z.extend(Details, { prompt: text, name: text, args: text })),
  message: loose(
    z.object({
      role: text,
      attribution: text,
      synthetic: flag,
      toolName: text,
      errorMessage: text,
      details: loose(Details),
    }),
  ),
});
type Extras = z.infer<typeof Extras>;

/** The custom messages that set the model to work again with no prompt. */
const WAKING = new Set<string | undefined>(['async-result', 'goal-continuation', 'session-stop-continuation']);
/** The error of a response that Oh My Pi cut off for its own reasons. The person is shown no interruption. */
const SILENT_ABORT = '__omp.silent_abort__';
/** The result of a call that offers a plan. It is written before the person has seen the plan. */
const PLAN_OFFERED = /^Plan ready for (?:review|approval)\.$/;

/** One line of a session. */
export interface OmpRecord extends PiRecord {
  details?: Details;
  /** On a user message that the agent wrote. In a subagent's session, that is the task. */
  isAgents?: boolean;
  /** On the record that opens a subagent's session: its kind. */
  agent?: string;
}

/** Reads a line's object. */
export function decode(value: object, scan: Scan): OmpRecord | undefined {
  const record = decodeCommon(value, scan);
  if (!record) return undefined;
  const extras = Extras.parse(value);
  const { message } = extras;
  if (record.type === 'custom_message') return withCustomMessage(record, extras);
  if (record.customType === 'session_exit') return { ...record, signal: 'stops', settled: 'all' };
  if (record.type === 'session_init') return { ...record, agent: extras.agent };
  if (!message) return { ...record, name: extras.title, timestamp: record.timestamp ?? extras.updatedAt };

  // A reminder of the agent's own is answered. One with the person's attribution only reports an edit of the todo list.
  const isReminder = message.role === 'developer' && message.attribution !== 'user';
  if (isReminder || message.synthetic) return { ...record, message: undefined, signal: 'continues' };
  switch (record.message?.role) {
    case 'user':
      return message.attribution === 'agent' ? { ...record, isAgents: true, signal: 'continues' } : record;
    case 'toolResult':
      return { ...record, ...resultMarks(record.message, message) };
    case 'assistant':
      if (message.errorMessage !== SILENT_ABORT) return record;
      if (isBlank(record.message)) return { ...record, message: undefined };
      return { ...record, message: { ...record.message, stopReason: undefined }, signal: 'continues' };
    default:
      return record;
  }
}

function withCustomMessage(record: PiRecord, { attribution, content, details }: Extras): OmpRecord {
  if (WAKING.has(record.customType)) return { ...record, signal: 'continues', settled: endedJobs(details) };
  if (attribution === 'agent') return record;
  // A skill's `content` is its body, which the person never saw.
  const skill = details?.prompt ?? (details?.name && `/skill:${details.name} ${details.args ?? ''}`.trimEnd());
  const typed = record.customType === 'skill-prompt' ? skill : record.customType === 'collab-prompt' && content;
  return typed ? { ...record, message: { role: 'user', content: typed } } : record;
}

/** What a result says about the turn, and about the subagents in the background. */
function resultMarks(result: ResultMessage, { toolName, details }: NonNullable<Extras['message']>): Partial<OmpRecord> {
  if (result.isError) return { details };
  // A subagent ends by handing its result to `yield`, and no reply follows.
  if (toolName === 'yield' && !details?.type) return { details, signal: 'stops' };
  const mayOfferPlan = toolName === 'write' || toolName === 'exit_plan_mode';
  if (mayOfferPlan && PLAN_OFFERED.test(readContent(result.content).text)) return { details, signal: 'proposes' };

  const isLaunch = details?.async?.type === 'task' && !details.results?.length;
  const launched = isLaunch ? details.progress?.flatMap(({ id }) => id ?? []) : undefined;
  return { details, launched, settled: endedJobs(details) };
}

/** The jobs that a notice delivers, or that a call which waits for them found to be over. */
const endedJobs = (details: Details | undefined): string[] | undefined =>
  details?.jobs?.flatMap(({ id, jobId, status }) => (status === 'running' ? [] : (jobId ?? id ?? [])));
