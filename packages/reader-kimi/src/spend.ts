// What was billed. A step's counts are stored three times, and only its end has an id. A compaction's are stored once.
import type { SpendFile } from '@turntail/core/jsonl';
import type { BilledRequest, Scan } from '@turntail/core/provider';
import { loose, number, parseNoting, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { Usage, usageOf } from './records.ts';

const Line = z.object({
  type: text,
  time: number,
  model: text,
  usageScope: text,
  usage: loose(Usage),
  event: loose(z.object({ type: text, uuid: text, usage: loose(Usage) })),
});

/** Implements `spend`. A fork's copies keep their ids and times. */
export async function* spend(file: SpendFile, scan: Scan): AsyncGenerator<BilledRequest> {
  // Only a request has the model's own name. The other records have the person's alias for it.
  let model: string | undefined;
  for await (const value of file.records({ markers: ['"usage"', '"llm.request"'] })) {
    const line = parseNoting(Line, value, scan);
    if (!line) continue;
    const { type, time: at, usageScope, usage, event } = line;
    if (type === 'llm.request') model = line.model;
    else if (event?.type === 'step.end' && event.uuid && event.usage) {
      yield { key: event.uuid, at, model, usage: usageOf(event.usage) };
    } else if (type === 'usage.record' && usageScope === 'session' && usage) {
      yield { key: `${at} ${usage.inputOther} ${usage.output}`, at, model, usage: usageOf(usage) };
    }
  }
}
