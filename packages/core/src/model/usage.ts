/**
 * Tokens. For every provider, `input` excludes the cached ones and `output` includes reasoning.
 * Unknown is absent, not 0.
 */
export interface Usage {
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
}

const FIELDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

/** Only the counts that are known and possible, or undefined if there are none. */
export const cleanUsage = (usage: Usage | undefined): Usage | undefined => addUsage(undefined, usage);

/** The sum of two usages. A count that neither knows stays unknown. */
export function addUsage(total: Usage | undefined, more: Usage | undefined): Usage | undefined {
  let sum = total && { ...total };
  for (const field of FIELDS) {
    const count = more?.[field];
    if (count === undefined || !Number.isSafeInteger(count) || count < 0) continue;
    sum ??= {};
    sum[field] = (sum[field] ?? 0) + count;
  }
  return sum;
}
