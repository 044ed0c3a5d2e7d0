import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { vi } from 'vitest';

/** What some work costs: records parsed, bytes read, files opened, statuses taken and names read from folders. */
export async function workOf(work) {
  const calls = ['readSync', 'openSync', 'statSync', 'readdirSync'] as const;
  const spies = [vi.spyOn(JSON, 'parse'), ...calls.map((name) => vi.spyOn(fs, name))];
  syncBuiltinESMExports();
  try {
    await work();
    const [parse, read, open, stat, list] = spies.map(({ mock }) => mock.results);
    return {
      parsed: parse.length,
      bytes: read.reduce((sum, { value }) => sum + value, 0),
      opened: open.length,
      statuses: stat.length,
      names: list.reduce((sum, { value }) => sum + (value.length ?? 0), 0),
    };
  } finally {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  }
}
