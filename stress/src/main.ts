import { parseArgs } from 'node:util';
import { fuzz, SHARES, type TargetName } from './fuzz/fuzz.ts';
import { soak } from './soak/soak.ts';

const USAGE = `Usage: pnpm fuzz [--minutes N] [--seed N] [--target NAME [--case N]]
       pnpm soak [--minutes N] [--seed N]`;

function refuse(reason: string): never {
  console.error(`${reason}\n${USAGE}`);
  process.exit(2);
}

function parse() {
  const text = { type: 'string' } as const;
  try {
    return parseArgs({ allowPositionals: true, options: { minutes: text, seed: text, target: text, case: text } });
  } catch (error) {
    return refuse((error as Error).message);
  }
}

const { values, positionals } = parse();

function numberOf(name: keyof typeof values): number | undefined {
  const text = values[name];
  if (text === undefined) return undefined;
  return /^\d+(\.\d+)?$/.test(text) ? Number(text) : refuse(`--${name} must be a number, not "${text}".`);
}

const run = { minutes: numberOf('minutes') ?? 10, seed: numberOf('seed') ?? Date.now() % 1_000_000 };
const command = positionals.join(' ');
if (command !== 'fuzz' && command !== 'soak') refuse(`There is no command "${command}".`);
const target = values.target as TargetName | undefined;
if (target === undefined ? values.case !== undefined : !Object.hasOwn(SHARES, target)) {
  refuse(`--target must be one of ${Object.keys(SHARES).join(', ')}.`);
}
const passed = command === 'fuzz' ? await fuzz({ ...run, target, number: numberOf('case') }) : await soak(run);
process.exitCode = passed ? 0 : 1;
