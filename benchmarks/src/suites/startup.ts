// What a person waits for: a whole process, from its start to the newest page.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LAST_REPLY } from '../landmarks.ts';
import { median } from '../measure.ts';
import { PEERS, whyAbsent } from '../peers.ts';
import { CHECKOUT } from '../revision.ts';
import { MIB, writeLargeSession } from '../stores.ts';
import type { Suite } from '../suite.ts';

const ROUNDS = 9;

/** Each program ends with this. A child's peak memory starts at its parent's, so it is left to the other suites. */
const REPORT = "process.on('exit', () => console.log(JSON.stringify(process.cpuUsage())));";

const importOf = (...path: string[]) => `await import(${JSON.stringify(pathToFileURL(join(...path)).href)})`;

/** The source of each of a revision's programs. They print the last reply. */
function programsOf(checkout: string, home: string, id: string): Record<string, string> {
  const built = (name: string) => importOf(checkout, 'packages', name, 'dist', 'index.js');
  const print = (reader: string) => `console.log((await ${reader}.page('${id}', { limit: 50 })).entries.at(-1).text);`;
  const options = JSON.stringify({ home });
  const show = (...flags: string[]) =>
    `process.argv.push(...${JSON.stringify(['show', id, '--full', '--limit', '50', '--home', home, ...flags])});
    ${importOf(checkout, 'packages', 'turntail', 'bin.js')};`;
  return {
    '`@turntail/reader-claude`': print(`(${built('reader-claude')}).claude(${options})`),
    '`createHistory` from `turntail`': print(`(${built('turntail')}).createHistory(${options}).reader('claude')`),
    '`turntail show ID --provider claude`': show('--provider', 'claude'),
    '`turntail show ID`': show(),
  };
}

function runOnce(program: string, home: string): { wallMs: number; cpuMs: number } {
  const start = performance.now();
  const output = execFileSync(process.execPath, [program], { env: { HOME: home }, encoding: 'utf8' });
  const wallMs = performance.now() - start;
  assert(output.includes(LAST_REPLY), `${program} did not print the last reply.`);
  const { user, system }: NodeJS.CpuUsage = JSON.parse(output.trimEnd().split('\n').at(-1) ?? '');
  return { wallMs, cpuMs: (user + system) / 1000 };
}

export const startup: Suite = async function* ({ sizes, baseline, folder, progress }) {
  const home = join(folder, 'home');
  const { id } = writeLargeSession('claude', home, sizes[0] * MIB);
  const sources = { 'A bare Node': `console.log('${LAST_REPLY}');`, ...programsOf(CHECKOUT, home, id) };
  const entrants = Object.entries(sources);
  for (const [name, source] of Object.entries(baseline ? programsOf(baseline.checkout, home, id) : {})) {
    entrants.push([`${name} at ${baseline?.ref}`, source]);
  }
  const absent = whyAbsent('claude');
  const messages = `await (${importOf(PEERS, 'claude.mjs')}).getSessionMessages('${id}')`;
  if (absent) progress(`Left out the Claude Agent SDK: ${absent}`);
  else entrants.push(['The Claude Agent SDK', `console.log((${messages}).at(-1).message.content.at(-1).text);`]);

  const programs = entrants.map(([, source], index) => {
    const program = join(folder, `${index}.mjs`);
    writeFileSync(program, `${REPORT}\n${source}\n`);
    return program;
  });
  // They take turns, so that a busy moment costs them all alike.
  const rounds = Array.from({ length: ROUNDS }, () => programs.map((program) => runOnce(program, home)));
  const middle = (index: number, figure: 'wallMs' | 'cpuMs') =>
    median(rounds.flatMap((round) => round[index]?.[figure] ?? []));
  for (const [index, [name]] of entrants.entries()) {
    yield {
      Program: name,
      ms: middle(index, 'wallMs'),
      '× a bare Node': middle(index, 'wallMs') / middle(0, 'wallMs'),
      'CPU ms': middle(index, 'cpuMs'),
      '× its CPU': middle(index, 'cpuMs') / middle(0, 'cpuMs'),
    };
  }
};
