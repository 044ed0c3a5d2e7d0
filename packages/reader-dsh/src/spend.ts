// What was billed: responses and compactions. A fork's copies keep their ids and times.
import type { SpendFile } from '@turntail/core/jsonl';
import type { BilledRequest, Scan } from '@turntail/core/provider';
import { usageOf } from './entries.ts';
import { decode } from './records.ts';

/** Implements `spend`. */
export async function* spend(file: SpendFile, scan: Scan): AsyncGenerator<BilledRequest> {
  for await (const value of file.records({ markers: ['"assistant/message"', '"compaction/summary"'] })) {
    const isBilled = 'type' in value && (value.type === 'assistant/message' || value.type === 'compaction/summary');
    const record = isBilled ? decode(value, scan) : undefined;
    if (record?.type === 'assistant/message') {
      const { message, usage } = record.data;
      const key = message.id ?? `${record.seq} ${record.time}`;
      yield { key, at: record.time, model: message.source?.model, usage: usageOf(usage) };
    } else if (record?.type === 'compaction/summary') {
      const { model, usage } = record.data;
      yield { key: `${record.time} ${usage?.inputTokens}`, at: record.time, model, usage: usageOf(usage) };
    }
  }
}
