import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { vi } from 'vitest';

/** The records parsed, the bytes read from files and the files opened during some work. */
export async function workOf(work) {
  const spies = [vi.spyOn(JSON, 'parse'), vi.spyOn(fs, 'readSync'), vi.spyOn(fs, 'openSync')];
  syncBuiltinESMExports();
  try {
    await work();
    const [parse, read, open] = spies.map(({ mock }) => mock.results);
    return { parsed: parse.length, bytes: read.reduce((sum, { value }) => sum + value, 0), opened: open.length };
  } finally {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  }
}
