// Whether a process that an agent recorded is still the one with that pid. No process is ever signalled or attached to.
import { execFile } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';

/** Asking `ps` costs a process, and a pid is not used again within so short a time. */
const startsFromPs = new LRUCache<number, string>({ max: 256, ttl: 30_000 });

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
  if (!hasProcess(pid)) return false;
  if (start === undefined || process.platform === 'win32') return undefined;
  try {
    if (process.platform !== 'linux') return (await startFromPs(pid)) === singleSpaced(start);
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // The second field is the program's name in brackets, and may hold anything.
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state !== 'Z' && fields[18] === start;
  } catch {
    // It has just ended, or it is another user's and the system hides those.
    return hasProcess(pid) ? undefined : false;
  }
}

async function startFromPs(pid: number): Promise<string> {
  const known = startsFromPs.get(pid);
  if (known !== undefined) return known;
  const options = { env: { TZ: 'UTC', LC_ALL: 'C' }, timeout: 2000 };
  const { stdout } = await promisify(execFile)('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], options);
  startsFromPs.set(pid, singleSpaced(stdout));
  return singleSpaced(stdout);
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
