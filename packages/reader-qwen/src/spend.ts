// Qwen logs every request in the session's file, a summary's and a subagent's too.
import type { Usage } from '@turntail/core';
import type { SpendFile } from '@turntail/core/jsonl';
import type { BilledRequest, Scan } from '@turntail/core/provider';
import { reported } from '@turntail/fields';
import { subagentId } from './locate.ts';
import { decode, type QwenRecord } from './records.ts';

type Counts = NonNullable<QwenRecord['usageMetadata']>;

/** The prompt's count includes the cached tokens. Providers differ on whether the reply's includes reasoning, but the total does. */
export function usageOf(counts: Counts): Usage | undefined {
  const { promptTokenCount: prompt, cachedContentTokenCount: cacheRead, totalTokenCount: total = 0 } = counts;
  const output = prompt !== undefined && total > prompt ? total - prompt : counts.candidatesTokenCount;
  return reported({ input: prompt && Math.max(0, prompt - (cacheRead ?? 0)), output, cacheRead });
}

/** A subagent's request is in its own file and in its parent's, and only the counts are the same in both. */
const subagentKey = (subagent: string, { promptTokenCount, totalTokenCount }: Counts): string =>
  `${subagent} ${promptTokenCount} ${totalTokenCount}`;

/** The requests of one file, on any branch. */
export async function* spend(file: SpendFile, scan: Scan): AsyncGenerator<BilledRequest> {
  /** Whether the next response's request has been logged already. */
  let isLogged = false;
  for await (const value of file.records({ markers: ['api_response"', '"usageMetadata"'] })) {
    const record = decode(value, scan);
    if (!record) continue;
    const { uuid, timestamp: at, sessionId = file.session, usageMetadata, isSidechain } = record;
    const original = record.forkedFrom?.sessionId;
    const event = record.systemPayload?.uiEvent;

    if (event?.['event.name'] === 'qwen-code.api_response') {
      const counts = {
        promptTokenCount: event.input_token_count,
        candidatesTokenCount: event.output_token_count,
        cachedContentTokenCount: event.cached_content_token_count,
        totalTokenCount: event.total_token_count,
      };
      const subagent = event.subagent_id && subagentId(original ?? sessionId, event.subagent_id);
      const key = subagent ? subagentKey(agentOf(subagent), counts) : uuid;
      isLogged ||= !subagent;
      yield { key, at, model: event.model, usage: usageOf(counts), copiedFrom: subagent || original };
    } else if (usageMetadata) {
      const key = isSidechain ? subagentKey(agentOf(file.session), usageMetadata) : uuid;
      if (isSidechain || !isLogged)
        yield { key, at, model: record.model, usage: usageOf(usageMetadata), copiedFrom: original };
      isLogged = false;
    }
  }
}

/** A subagent's id without its session's, which a fork of a fork no longer names. */
const agentOf = (subagent: string): string => subagent.slice(subagent.indexOf(':') + 1);
