// Whether a process that an agent recorded is still the one with that pid. No process is ever signalled or attached to.
import { execFile } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { homedir, uptime } from 'node:os';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { Place } from '../provider/contract.ts';
import { isAtOrBelow } from './toward.ts';

/** Linux gives a process's start in hundredths of a second since boot. */
const MS_PER_TICK = 10;
/** A start is known to about a second, and the clock may have been corrected since. */
const START_SLACK_MS = 2000;
/** As in `Thu Jan 1 09:30:00 2026`. */
const WORDS_IN_DATE = 5;

/** What the system says of a process. */
interface Started {
  /** When it started, in the system's own form. */
  start: string;
  /** When it started, in epoch milliseconds. */
  startedAt: number;
  command: string;
}

/** Asking `ps` costs a process, and a pid is not used again within so short a time. */
const answersOfPs = new LRUCache<number, Started>({ max: 256, ttl: 30_000 });

/** Whether any process has this pid. Signal 0 only asks. */
export function hasProcess(pid: number): boolean {
  if (!Number.isSafeInteger(pid) || pid <= 0) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/**
 * Whether the process that had this pid and start is alive, or undefined if the system does not tell. On Linux `start` is
 * field 22 of `/proc/<pid>/stat`, and on macOS what `ps -o lstart=` prints in UTC.
 */
export async function isProcessAlive(pid: number, start: string | undefined): Promise<boolean | undefined> {
  if (start === undefined) return hasProcess(pid) ? undefined : false;
  return testProcess(pid, (found) => found.start === singleSpaced(start));
}

/**
 * Whether the process that wrote a record at the time `at` is alive, where the record has only its pid. A process that started
 * later has reused the pid. Undefined if that cannot be told, as when the command does not match `program`: the pid may then
 * be from a container.
 */
export const isWriterAlive = (pid: number, at: number, program: RegExp): Promise<boolean | undefined> =>
  testProcess(
    pid,
    ({ startedAt, command }) => startedAt <= at + START_SLACK_MS && (program.test(command) || undefined),
  );

/** Whether a path lies where this machine's agent keeps its store. A copy of another's says nothing of what runs there. */
export const isOnThisMachine = (path: string, roots: (place: Place) => string[]): boolean =>
  roots({ home: homedir(), env: process.env }).some((root) => isAtOrBelow(path, resolve(root)));

async function testProcess(pid: number, test: (found: Started) => boolean | undefined): Promise<boolean | undefined> {
  if (!hasProcess(pid)) return false;
  if (process.platform === 'win32') return undefined;
  try {
    const found = process.platform === 'linux' ? fromProc(pid) : await fromPs(pid);
    return found !== undefined && test(found);
  } catch {
    // It has just ended, or it is another user's and the system hides those.
    return hasProcess(pid) ? undefined : false;
  }
}

/** Undefined for a process that has ended, and whose parent has not yet asked how. */
function fromProc(pid: number): Started | undefined {
  const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  // The second field is the program's name in brackets, and may hold anything.
  const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const start = fields[18] ?? '';
  if (state === 'Z') return undefined;
  return {
    start,
    get startedAt() {
      return Date.now() - 1000 * uptime() + Number(start) * MS_PER_TICK;
    },
    get command() {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    },
  };
}

async function fromPs(pid: number): Promise<Started> {
  const known = answersOfPs.get(pid);
  if (known) return known;
  const options = { env: { TZ: 'UTC', LC_ALL: 'C' }, timeout: 2000 };
  const { stdout } = await promisify(execFile)('/bin/ps', ['-o', 'lstart=', '-o', 'args=', '-p', String(pid)], options);
  const words = singleSpaced(stdout).split(' ');
  const start = words.slice(0, WORDS_IN_DATE).join(' ');
  const found = { start, startedAt: Date.parse(`${start} UTC`), command: words.slice(WORDS_IN_DATE).join(' ') };
  answersOfPs.set(pid, found);
  return found;
}

const singleSpaced = (text: string): string => text.trim().replace(/\s+/g, ' ');

/** On Linux, what a pid is unique within: the machine's id, which a container may lack, and this process's pid namespace. */
export function pidScope(): { machine: string; namespace: string } {
  return {
    machine: orEmpty(() => readFileSync('/etc/machine-id', 'latin1').trim()),
    namespace: orEmpty(() => readlinkSync('/proc/self/ns/pid')),
  };
}

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}
