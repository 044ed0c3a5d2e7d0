// Runs a program on one store, and says what the whole process cost.
import { spawnSync } from 'node:child_process';

/** Makes a Node process say its peak memory as it exits. */
const REPORTS_PEAK = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

/** What a process printed and used. */
export interface Outcome<T> {
  answer: T;
  cpuMs: number;
  /** Only of a Node process. */
  peakMb: number;
}

/** The command that runs a script in this Node. */
export const node = (...args: string[]): string[] => [process.execPath, '--import', REPORTS_PEAK, ...args];

/** Runs a command that prints JSON. It finds its store by `HOME`, and is told nothing else of this machine. */
export function runIn<T>(home: string, command: string[]): Outcome<T> {
  // A shell says how much CPU its child used. Standing between, it also keeps the child's peak memory apart from ours.
  const { status, stdout, stderr } = spawnSync('sh', ['-c', '"$@" && times >&2', 'sh', ...command], {
    env: { PATH: process.env.PATH, HOME: home, TZ: 'UTC' },
    encoding: 'utf8',
    maxBuffer: 64 * 1024 * 1024,
  });
  if (status !== 0) throw new Error(`${command.join(' ')} failed: ${stderr}`);
  const userAndSystem = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return {
    answer: JSON.parse(stdout),
    cpuMs: userAndSystem.reduce(
      (sum, [, minutes, seconds]) => sum + 60_000 * Number(minutes) + 1000 * Number(seconds),
      0,
    ),
    peakMb: (Number(/^peak (\d+)/m.exec(stderr)?.[1]) * 1024) / 1e6,
  };
}
