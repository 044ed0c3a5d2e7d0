import { type DraftCall, planItem, type ToolTable } from '@turntail/core/provider';
import { text } from '@turntail/fields';
import * as z from 'zod/mini';
import type { Event } from './records.ts';

/** The tools that OpenClaw has besides Pi's. */
export const TOOLS: ToolTable = {
  exec: ['execute', 'command'],
  process: ['execute', 'action'],
  memory_search: ['search', 'query'],
  memory_get: ['read', 'path'],
  browser: ['fetch', 'url', 'targetUrl', 'action'],
  sessions_spawn: ['agent', 'label', 'task'],
  update_plan: ['plan', 'explanation'],
  message: ['other', 'message', 'action'],
  tool_call: ['other', 'name', 'id'],
};

const Plan = z.object({ plan: z.array(z.object({ step: z.string(), status: text })) });

/** A call as Pi's reader finished it, with what OpenClaw's own tools say in their result's details. */
export function withDetails(call: DraftCall, details: NonNullable<Event['message']>['details'] = {}): DraftCall {
  const { exitCode = call.exitCode, durationMs = call.durationMs } = details;
  // From 2026.9, a command that fails is not marked as an error.
  const hasFailed = Boolean(exitCode) || ['error', 'failed', 'forbidden'].includes(details.status ?? '');
  const status = call.status === 'ok' && hasFailed ? 'error' : call.status;
  const steps = call.name === 'update_plan' && status === 'ok' ? Plan.safeParse(call.input).data?.plan : undefined;
  return {
    ...call,
    status,
    exitCode,
    durationMs,
    plan: steps?.map(({ step, status }) => planItem(step, status)) ?? call.plan,
    // Besides its status, the result of a launch has only directions for the model.
    output: details.childSessionKey && status === 'ok' ? details.status : call.output,
  };
}
