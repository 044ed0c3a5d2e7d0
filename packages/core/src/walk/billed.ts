// The only way out for a provider's billed requests: named fields alone, checked, with the model's name redacted.
import { oneLine } from '../clip/text.ts';
import type { Diagnostic } from '../model/diagnostics.ts';
import type { Abortable, Redact } from '../model/options.ts';
import type { BilledRequest, BilledUsage } from '../provider/billed.ts';
import { createScan, type Observer } from '../provider/scan.ts';
import type { Transcript } from '../provider/transcript.ts';

const MODEL_BYTES = 200;

/** A billed request as other packages get it. What the store does not have, or has in an impossible form, is undefined. */
export interface CheckedRequest extends BilledRequest {
  /** Epoch milliseconds. */
  at?: number;
}

/** Passes on each of a session's billed requests, and then says what had to be skipped. */
export type ReadBilled = (
  visit: (request: CheckedRequest) => void,
  options?: { /** With this, every record is parsed in full. */ observe?: Observer } & Abortable,
) => Promise<Diagnostic[]>;

/** Implements `OpenSession.spend`, for a transcript that has billed requests. */
export function billedReader(
  transcript: Pick<Transcript, 'spend'>,
  redact: Redact | undefined,
): ReadBilled | undefined {
  if (!transcript.spend) return undefined;
  return async (visit, { signal, observe } = {}) => {
    const scan = createScan(signal, { observe });
    let stored: string | undefined;
    let model: string | undefined;
    function check(request: BilledRequest): void {
      if (request.model !== stored) {
        stored = request.model;
        model = (stored && oneLine(redact ? redact(stored) : stored, MODEL_BYTES)) || undefined;
      }
      const { key, at, usage, usd, copiedFrom, isTotal, count } = request;
      visit({
        key,
        at: (typeof at === 'string' ? Date.parse(at) : new Date(at ?? 0).getTime()) || undefined,
        model,
        usage: usage && checkedUsage(usage),
        usd: usd !== undefined && usd > 0 && usd < Infinity ? usd : undefined,
        copiedFrom,
        isTotal,
        count: checkedCount(count) || undefined,
      });
    }

    for await (const given of transcript.spend?.(scan) ?? []) {
      if (Array.isArray(given)) given.forEach(check);
      else check(given);
    }
    // A folder that could not be listed may hold requests.
    if (scan.problems.length > 0) scan.note('unreadable_folder');
    return scan.diagnostics();
  };
}

const checkedCount = (count: number | undefined): number | undefined =>
  count !== undefined && Number.isSafeInteger(count) && count >= 0 ? count : undefined;

function checkedUsage(given: BilledUsage): BilledUsage | undefined {
  const input = checkedCount(given.input);
  const output = checkedCount(given.output);
  const cacheRead = checkedCount(given.cacheRead);
  const cacheWrite = checkedCount(given.cacheWrite);
  const cacheWrite1h = Math.min(checkedCount(given.cacheWrite1h) ?? 0, cacheWrite ?? 0) || undefined;
  // Agents write zeros until a model's provider reports, and some providers never do.
  return input || output || cacheRead || cacheWrite
    ? { input, output, cacheRead, cacheWrite, cacheWrite1h }
    : undefined;
}
