import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { PROVIDERS } from 'turntail';
import { installPeers } from './peers.ts';
import { baselineOf } from './revision.ts';
import { figure, type Row, type Run, type Suite } from './suite.ts';
import { board } from './suites/board.ts';
import { compare } from './suites/compare.ts';
import { compressed } from './suites/compressed.ts';
import { databases } from './suites/databases.ts';
import { feed } from './suites/feed.ts';
import { home } from './suites/home.ts';
import { mix } from './suites/mix.ts';
import { scale } from './suites/scale.ts';
import { startup } from './suites/startup.ts';
import { usage } from './suites/usage.ts';

const SUITES: Record<string, Suite> = {
  compare,
  startup,
  home,
  scale,
  feed,
  board,
  compressed,
  databases,
  mix,
  usage,
};

const USAGE = `Usage: pnpm bench [${Object.keys(SUITES).join(' | ')}]... [options]
  --providers claude,pi   Only these providers
  --sizes 5,50            A small and a large session, in MiB
  --sessions 1000         How many sessions to list or add up, and the smaller home's size
  --against GIT_REF       Also measure that revision, or a built checkout's folder, in compare, startup and home
  --install-peers         First install the Claude Agent SDK, Pi and ccusage, outside the workspace
  --json FILE             Also write the figures there`;

function refuse(message: string): never {
  console.error(`${message}\n${USAGE}`);
  process.exit(2);
}

function choose(kind: string, names: string[], known: object): string[] {
  const unknown = names.find((name) => !Object.hasOwn(known, name));
  if (unknown) refuse(`There is no ${kind} called ${unknown}. Choose from ${Object.keys(known).join(', ')}.`);
  return names.length ? names : Object.keys(known);
}

function printTable(rows: Row[]): void {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value: Row[string] = '') => (typeof value === 'number' ? figure(value) : value);
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((column) => cell(row[column])))];
  console.log(`${lines.map((line) => `| ${line.join(' | ')} |`).join('\n')}\n`);
}

function readArguments() {
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        providers: { type: 'string' },
        sizes: { type: 'string', default: '5,50' },
        sessions: { type: 'string', default: '1000' },
        against: { type: 'string' },
        'install-peers': { type: 'boolean' },
        json: { type: 'string' },
      },
    });
  } catch (error) {
    return refuse((error as Error).message);
  }
}

const { values, positionals } = readArguments();
const [small = 0, large = 0] = values.sizes.split(',').map(Number);
if (!(small > 0 && large > small)) refuse('--sizes takes a small and a larger size in MiB.');
if (!/^[1-9]\d*$/.test(values.sessions)) refuse('--sessions takes a whole number.');
const providers = choose('provider', values.providers?.split(',') ?? [], PROVIDERS);
const suites = choose('suite', positionals.length || !values.against ? positionals : ['compare'], SUITES);
if (values['install-peers']) installPeers();

const scratch = mkdtempSync(join(tmpdir(), 'turntail-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

const machine = `Node ${process.versions.node}, ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}`;
const run: Omit<Run, 'folder'> = {
  providers,
  sizes: [small, large],
  sessions: Number(values.sessions),
  baseline: values.against ? baselineOf(values.against, scratch) : undefined,
  progress: console.error,
};
const tables: Record<string, Row[]> = {};
console.log(`${machine}\n`);
for (const name of suites) {
  const [folder, rows]: [string, Row[]] = [join(scratch, name), []];
  const start = performance.now();
  mkdirSync(folder);
  for await (const row of SUITES[name]?.({ ...run, folder }) ?? []) rows.push(row);
  rmSync(folder, { recursive: true });
  console.log(`${name}, in ${Math.round((performance.now() - start) / 1000)} s:\n`);
  printTable(rows);
  tables[name] = rows;
}
if (values.json)
  writeFileSync(resolve(process.env.INIT_CWD ?? '.', values.json), JSON.stringify({ machine, tables }, null, 2));
