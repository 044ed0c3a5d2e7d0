// The small files beside the journals. Apart from these, the journals, their attachments and the index, no file is ever opened.
import { basename, join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Files, readRange, statOf, statOrReport } from '@turntail/core/jsonl';
import { parseJson, quote, type Scan } from '@turntail/core/provider';
import { flag, loose, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { checkEncoding } from './refusals.ts';
import { readIndex, readRow } from './session-index.ts';

const FILE_BYTES = 256 * 1024;

/** How many directory entries, and bytes of metadata, may be read. */
interface Budget {
  entries: number;
  bytes: number;
}

/** What finding one session under one root may read. */
export const LOOK_UP: Budget = { entries: 2048, bytes: 4 * 1024 * 1024 };
/** A listing goes through a store of any size. */
export const LISTING: Budget = { entries: Infinity, bytes: Infinity };

/** Epoch milliseconds, which protocol 1.4 writes as a date. */
const time = loose(z.union([z.number(), z.pipe(z.string(), z.transform(Date.parse))]));

const State = z.object({
  id: text,
  cwd: text,
  workDir: text,
  custom: loose(z.object({ cwd: text })),
  title: text,
  createdAt: time,
  updatedAt: time,
  archived: flag,
  forkedFrom: text,
  agents: loose(
    z.record(z.string(), loose(z.object({ parentAgentId: text, labels: loose(z.object({ profileName: text })) }))),
  ),
});
const Workspaces = z.object({ workspaces: z.record(z.string(), loose(z.object({ root: z.string() }))) });

/** A session's `state.json`. */
export type State = Omit<z.infer<typeof State>, 'workDir' | 'custom'>;

/** Reads a store's folders and small files, until a budget is spent. */
export type Metadata = ReturnType<typeof metadata>;

/** Where the state of the session in a folder lies. */
export const statePath = (folder: string): string => join(folder, 'state.json');

/** The text of a small file, if there is one. `spend` is told its size before it is read. */
function readWhole(files: Files, path: string, spend?: (bytes: number) => void): string | undefined {
  if (!statOf(path)) return undefined;
  const stats = files.inspect(path);
  if (stats.size > FILE_BYTES) {
    throw new HistoryError('too_large', `${quote(path)} is over 256 KiB, far more than Kimi Code writes. Repair it.`);
  }
  spend?.(stats.size);
  const json = new TextDecoder().decode(readRange(path, stats, 0, stats.size));
  if (json.includes('\0')) checkEncoding({ path, stats });
  return json;
}

/** The state of the session in a folder, or undefined if it has none. */
export function readState(files: Files, folder: string, spend?: (bytes: number) => void): State | undefined {
  const path = statePath(folder);
  const json = readWhole(files, path, spend);
  if (json === undefined) return undefined;
  // Protocol 1.4 overwrites this file in place, which empties it first.
  if (json === '') throw new HistoryError('busy', `${quote(path)} is empty, as it is while being saved. Try again.`);
  const state = State.safeParse(parseJson(json)).data;
  if (!state) throw new HistoryError('corrupt', `${quote(path)} is not a JSON object. Repair or remove it.`);
  if ((state.id ?? basename(folder)) !== basename(folder)) {
    throw new HistoryError('ambiguous', `${quote(path)} is another session's. Name its folder after the id in it.`);
  }
  return { ...state, cwd: state.cwd ?? state.workDir ?? state.custom?.cwd };
}

/** Starts one look-up or listing. */
export function metadata(files: Files, scan: Scan, budget: Budget) {
  let { entries, bytes } = budget;

  function spend(size: number): void {
    bytes -= size;
    if (bytes < 0) throw tooLarge('takes more than 4 MiB of metadata');
  }

  return {
    /** The folders in a folder. Kimi keeps caches in those whose names start with a dot. */
    folders(folder: string): string[] {
      const found = files.list(folder, scan, entries + 1);
      entries -= found.length;
      if (entries < 0) throw tooLarge('takes more than 2,048 directory entries');
      return found.flatMap(({ name, isFolder }) => (isFolder && !name.startsWith('.') ? [name] : [])).sort();
    },

    /** Whether a file is there. If its folder cannot be read, that is reported. */
    exists: (path: string) => statOrReport(path, scan) !== undefined,
    state: (folder: string) => readState(files, folder, spend),
    index: (root: string) => readIndex(files, root, scan),
    indexRow: (root: string, session: string) => readRow(files, root, session, scan),

    /** The directory that each bucket is registered for. */
    workspaces(root: string): { bucket: string; workDir?: string }[] {
      const json = readWhole(files, join(root, 'workspaces.json'), spend);
      const { workspaces = {} } = Workspaces.safeParse(parseJson(json)).data ?? {};
      return Object.entries(workspaces).map(([bucket, workspace]) => ({ bucket, workDir: workspace?.root }));
    },
  };
}

/** The error for a look-up that would pass its budget. */
const tooLarge = (why: string): HistoryError =>
  new HistoryError('too_large', `Finding this Kimi Code session ${why}. Give its id with its cwd, or its path.`);
