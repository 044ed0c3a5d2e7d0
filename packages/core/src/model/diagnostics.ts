/** A kind of thing that a read skipped, such as `damaged_record`, and how often it did. */
export interface Diagnostic {
  code: string;
  count: number;
}

/** The diagnostics of several reads as one list, with each code once. */
export function addDiagnostics(...lists: (readonly Diagnostic[] | undefined)[]): Diagnostic[] {
  const counts = new Map<string, number>();
  for (const { code, count } of lists.flatMap((list) => list ?? [])) counts.set(code, (counts.get(code) ?? 0) + count);
  return Array.from(counts, ([code, count]) => ({ code, count }));
}
