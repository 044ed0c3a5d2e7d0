import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';

/** One simple command of a script, with its quoting undone. */
export interface Segment {
  /** In lower case, without its folder. */
  program: string;
  args: string[];
  /** Whether its output goes to a file. */
  writes: boolean;
}

/** A longer script is mostly the content of a file that it writes, so only its start is parsed. */
const MAX_SCRIPT_LENGTH = 64 * 1024;
/** A substitution is parsed again at each level that it is nested in, so their number and length are bounded. */
const MAX_SUBSTITUTIONS = 32;
const MAX_SUBSTITUTED_LENGTH = 8 * 1024;
const MAX_DEPTH = 64;
/** Stands for a part that was not looked into, which could do anything. */
const UNKNOWN: Segment = { program: '', args: [], writes: true };
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash']);

/** The commands of a script in order, with those in substitutions and in `bash -c`. Nothing is run or expanded. */
export function segmentsOf(script: string | string[]): Segment[] {
  const segments: Segment[] = [];
  let allowance = MAX_SUBSTITUTED_LENGTH;

  function read(text: string, writes: boolean, depth: number): void {
    const start = startOf(text);
    visit(parse(start), writes, depth);
    if (start.length < text.length) segments.push(UNKNOWN);
  }

  function add([name = '', ...args]: string[], writes: boolean, depth: number): void {
    const program = programName(name);
    const inner = SHELLS.has(program) && /^-l?c$/.test(args[0] ?? '') ? args[1] : undefined;
    if (inner !== undefined) read(inner, writes, depth + 1);
    else if (program) segments.push({ program, args, writes });
  }

  function visit(node: SyntaxNode, inherited: boolean, depth: number): void {
    const isSubstitution = node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution';
    if (isSubstitution) allowance -= node.end - node.pos;
    if (depth > MAX_DEPTH || (isSubstitution && allowance < 0)) {
      segments.push(UNKNOWN);
      return;
    }
    const writes = inherited || ('redirects' in node && node.redirects.some(writesFile));
    if (node.type === 'Command') add(wordsOf(node), writes, depth);
    forEachChild(node, (child) => visit(child, writes, depth + 1));
  }

  if (typeof script === 'string') read(script, false, 0);
  else add(script, false, 0);
  return segments;
}

/** The name by which a program is known, however it was called. */
export const programName = (word: string): string => (word.split(/[\\/]/).at(-1) ?? '').toLowerCase();

/** As much of a script as can be parsed without holding up the event loop. */
function startOf(script: string): string {
  const start = script.slice(0, MAX_SCRIPT_LENGTH);
  return start.slice(0, [...start.matchAll(/[$<>]\(/g)][MAX_SUBSTITUTIONS]?.index);
}

const wordsOf = ({ name, args }: Command): string[] =>
  name ? [name.value, ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))] : [];

function writesFile(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect' || !redirect.operator.includes('>')) return false;
  const target = redirect.target?.value ?? '';
  return target !== '/dev/null' && !(redirect.operator === '>&' && /^(\d+|-)$/.test(target));
}
