// Each running Claude Code keeps `sessions/<pid>.json` in its configuration folder, and removes it when it exits. A crash
// leaves the file behind. The record also names a socket, and a key lies beside it. We open neither.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { HistoryError } from '@turntail/core';
import {
  filesUnder,
  hasProcess,
  isAtOrBelow,
  isProcessAlive,
  pidScope,
  readRegisterFile,
  statOf,
} from '@turntail/core/jsonl';
import type { AgentProcess, Place, Register, Scan, Settings } from '@turntail/core/provider';
import { number, reading, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { configFolder, isSubagent, sessionFolderOf } from './locate.ts';

const FOLDER = 'sessions';
/** The files of older releases are named otherwise, and have nothing that tells a reused pid. */
const RECORD_NAME = /^(\d+)\.json$/;

const ProcessRecord = z.object({
  pid: z.number(),
  sessionId: z.string(),
  cwd: text,
  procStart: text,
  pidDomain: text,
  startedAt: number,
  status: text,
  statusUpdatedAt: number,
  waitingFor: text,
});
type ProcessRecord = z.infer<typeof ProcessRecord>;
const recordIn = reading(ProcessRecord);

/** Any other reason for waiting is a request for permission. A dialog is one that the person opened, such as `/config`. */
const WAITS = new Map<string | undefined, AgentProcess['waitingFor'] | null>([
  ['input needed', 'question'],
  ['dialog open', null],
]);

/** What one folder of records says. */
interface Folder {
  root: string;
  /** By session id. Undefined where a record's process cannot be checked. */
  processes: Map<string, AgentProcess | undefined>;
  /** A session that has no record, and has been silent since this time, has no process. */
  completeAt?: number;
}

/** Implements `Store.processes` for one reader. */
export function connectRegister(settings: Settings): (scan: Scan) => Promise<Register> {
  const readers = settings.roots.flatMap((root) => {
    // A root that is the folder of projects has the register beside it. That is outside the roots which a host gives.
    if (root === resolve(configFolder(settings), 'projects')) return folderReader(root, dirname(root));
    return basename(root) === 'projects' ? [] : folderReader(root, root);
  });

  return async (scan) => {
    const folders: Folder[] = [];
    for (const read of readers) folders.push(await read(scan));
    return {
      find({ id, resumeId = id, parent = id, updatedAt }, path = '') {
        const folder = folders.find(({ root }) => isAtOrBelow(path, root));
        if (!folder) return undefined;
        // A subagent runs in the process of its top session. The register does not say which of them is waiting.
        const owners = isSubagent(path) ? [basename(sessionFolderOf(path)), parent] : [resumeId, id];
        const owner = owners.find((each) => folder.processes.has(each));
        if (owner === undefined)
          return Date.parse(updatedAt) <= Number(folder.completeAt) ? { isRunning: false } : undefined;
        const found = folder.processes.get(owner);
        return found && isSubagent(path) ? { ...found, waitingFor: undefined } : found;
      },
    };
  };
}

function folderReader(root: string, config: string): (scan: Scan) => Promise<Folder> {
  const path = join(config, FOLDER);
  const files = filesUnder([path]);
  const own: Place = { home: homedir(), env: process.env };
  /** Whether this machine's agent writes the folder. A copy of another's says nothing of what runs there. */
  let isLocal = config === resolve(configFolder(own));
  /** The last whole record of each file. Claude Code empties a file before it writes the next status into it. */
  let lastRecords = new Map<string, ProcessRecord>();

  return async (scan) => {
    const changedAt = statOf(path)?.mtimeMs;
    const processes: Folder['processes'] = new Map();
    const records = new Map<string, ProcessRecord>();
    let isComplete = true;
    const unlisted = (error: HistoryError) => {
      isComplete = false;
      scan.report(Object.assign(error, { sideFile: FOLDER }));
    };
    for (const { name } of files.list(path, { report: unlisted })) {
      const pid = Number(RECORD_NAME.exec(name)?.[1]);
      if (Number.isNaN(pid)) continue;
      await scan.pause();
      // A crash can leave half a record for good. Once its process has gone, that hides nothing.
      const report = (error: HistoryError) => hasProcess(pid) && scan.report(error);
      const record = readRegisterFile(files, join(path, name), recordIn, { report }) ?? lastRecords.get(name);
      // A file that is being written could be any session's.
      if (!record) isComplete &&= !hasProcess(pid);
      else {
        records.set(name, record);
        const found = await processOf(record, isLocal);
        isLocal ||= found !== undefined;
        const other = processes.has(record.sessionId) ? rank(processes.get(record.sessionId)) : -1;
        if (rank(found) > other) processes.set(record.sessionId, found);
      }
    }
    lastRecords = records;
    // An exit changes the folder. A session that was active after that is run by something that keeps no record.
    return { root, processes, completeAt: isLocal && isComplete ? changedAt : undefined };
  };
}

/** Of the processes that have one session open, the one with the highest rank speaks for it. */
function rank(found: AgentProcess | undefined): number {
  if (!found) return 1;
  if (!found.isRunning) return 0;
  if (found.waitingFor) return 5;
  if (found.isIdle === undefined) return 3;
  return found.isIdle ? 2 : 4;
}

/** Undefined if it is another machine's or container's, or the system does not tell. */
async function processOf(record: ProcessRecord, isLocalFolder: boolean): Promise<AgentProcess | undefined> {
  const { pid, procStart, cwd, status, startedAt, statusUpdatedAt: since } = record;
  const origin = originOf(record);
  const isRunning = origin === 'elsewhere' ? undefined : await isProcessAlive(pid, procStart);
  if (isRunning === undefined) return undefined;
  if (!isRunning) return origin === 'here' || isLocalFolder || (cwd && existsSync(cwd)) ? { isRunning } : undefined;
  const wait = status === 'waiting' ? WAITS.get(record.waitingFor) : null;
  const waitingFor = wait === null ? undefined : (wait ?? 'approval');
  // A process that is starting has no status yet.
  const isIdle = status === undefined ? undefined : status === 'idle' || status === 'shell';
  return { isRunning, waitingFor, isIdle, since, startedAt };
}

/** Only on Linux does a record name its machine, and only in later releases. Otherwise it shows at most the system. */
function originOf({ pidDomain, procStart }: ProcessRecord): 'here' | 'elsewhere' | undefined {
  const { platform } = process;
  if (pidDomain === undefined) {
    const isDate = procStart?.includes(':');
    return isDate === undefined || isDate === (platform === 'darwin') ? undefined : 'elsewhere';
  }
  if (platform !== 'linux') return pidDomain.startsWith(platform) ? undefined : 'elsewhere';
  const { machine, namespace } = pidScope();
  return pidDomain.endsWith(`:${machine}:${namespace}`) ? 'here' : 'elsewhere';
}
