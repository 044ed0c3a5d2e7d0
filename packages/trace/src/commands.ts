// What a shell command does, as far as its words tell.
import type { Action } from './model.ts';
import type { Segment } from './shell.ts';
import { verifies } from './verify.ts';

const SEARCHERS = new Set(['grep', 'egrep', 'rg', 'ag', 'find', 'fd', 'ls', 'tree']);
const FILE_PRINTERS = new Set(['cat', 'head', 'tail', 'nl']);
const NEUTRAL = new Set('cd wc sort uniq cut awk echo which file stat du pwd dirname basename true'.split(' '));

/** For each program that prints files, the options whose value is the next word. */
const OPTIONS_WITH_VALUE = new Map([
  ['head', ['-n', '-c']],
  ['tail', ['-n', '-c']],
  ['sed', ['-e', '-f']],
]);

/** A script's action. It counts as a search or a read only if it does nothing else. */
export function classify(segments: Segment[]): Action {
  if (segments.some(({ program, args }) => verifies([program, ...args]))) return 'verify';
  const onlyLooks = (segment: Segment) =>
    !segment.writes && (searches(segment) || printsFiles(segment) || NEUTRAL.has(segment.program));
  if (!segments.every(onlyLooks)) return 'exec';
  if (segments.some(searches)) return 'search';
  return segments.some((segment) => filesRead(segment).length) ? 'read' : 'exec';
}

/** The files that a command prints, where it names them outright. */
export function filesRead(segment: Segment): string[] {
  const { program, args, writes } = segment;
  if (writes || !printsFiles(segment)) return [];
  const valued = OPTIONS_WITH_VALUE.get(program) ?? [];
  const operands = args.filter((arg, index) => !arg.startsWith('-') && !valued.includes(args[index - 1] ?? ''));
  const startsWithScript = program === 'sed' && !args.some((arg) => valued.includes(arg));
  return operands.slice(startsWithScript ? 1 : 0).filter((operand) => !/[<>*?$`]/.test(operand));
}

function searches({ program, args }: Segment): boolean {
  if (program === 'git') return args[0] === 'grep' || args[0] === 'ls-files';
  return SEARCHERS.has(program) && !args.some((arg) => /^--?(exec|delete)/.test(arg));
}

function printsFiles({ program, args }: Segment): boolean {
  if (program !== 'sed') return FILE_PRINTERS.has(program);
  return args.includes('-n') && !args.some((arg) => /^(-i|--in-place)/.test(arg));
}
