import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { PROVIDERS } from './providers.ts';
import type { Row, Suite } from './suite.ts';
import { databases } from './suites/databases.ts';
import { scale } from './suites/scale.ts';

const SUITES: Record<string, Suite> = {
  scale,
  databases,
};

function refuse(message: string): never {
  console.error(`${message}\nUsage: pnpm bench [SUITE...] [--providers claude,pi] [--sizes 10,1024]`);
  process.exit(2);
}

function choose(kind: string, names: string[], known: object): string[] {
  const unknown = names.find((name) => !Object.hasOwn(known, name));
  if (unknown) refuse(`There is no ${kind} called ${unknown}. Choose from ${Object.keys(known).join(', ')}.`);
  return names.length ? names : Object.keys(known);
}

function printTable(rows: Row[]): void {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value: Row[string] = '') => (typeof value === 'number' ? String(Number(value.toPrecision(3))) : value);
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((column) => cell(row[column])))];
  console.log(`${lines.map((line) => `| ${line.join(' | ')} |`).join('\n')}\n`);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { providers: { type: 'string' }, sizes: { type: 'string', default: '10,1024' } },
});
const [small = 0, large = 0] = values.sizes.split(',').map(Number);
if (!(small > 0 && large > small)) refuse('--sizes takes a small and a larger size in MiB.');
const providers = choose('provider', values.providers?.split(',') ?? [], PROVIDERS);

for (const name of choose('suite', positionals, SUITES)) {
  const folder = mkdtempSync(join(tmpdir(), 'turntail-bench-'));
  try {
    const rows: Row[] = [];
    const run = { providers, sizes: [small, large] as [number, number], folder, progress: console.error };
    for await (const row of SUITES[name]?.(run) ?? []) rows.push(row);
    printTable(rows);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
