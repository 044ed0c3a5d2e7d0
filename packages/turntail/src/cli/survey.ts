// What is safe to say of a store in public: counts, fixed codes, and the short names that agents give their records.
import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import { HistoryError, type Reader, type SessionPage } from '@turntail/core';
import type { ReaderSet } from '@turntail/core/internal';
import type { Observer } from '@turntail/core/provider';

/** How much of each session's end is read. */
const SAMPLE_BYTES = 4 * 1024 * 1024;
const MAX_NAMES = 64;

// A store can put anything in these fields. Words of letters leave no room for a sentence, a path or a key.
const TYPE = /^(?=.{1,64}$)([a-z]{1,32}\d?|\d{1,4})([_.:/-]([a-z]{1,32}\d?|\d{1,4})){0,7}$/i;
const VERSION = /^(?=.{1,32}$)v?\d{1,8}([.+-][a-z\d]{1,12}){0,6}$/i;
/** A side file's name that holds no id, and the end of one that may. */
const FIXED_NAME = /^\.?[a-z]{1,16}([_.-][a-z]{1,16})?$/i;
const ENDING = /(\.[a-z]{1,8}){1,2}$/;
/** Stands for the names that are not shown. */
const WITHHELD = '(other)';

/** What was found of one provider's store. */
export interface Survey {
  provider: string;
  name: string;
  roots: { path: string; exists: boolean }[];
  sessions: number;
  /** How many of the newest were read without an error. Versions and record types come from the newest alone. */
  read: number;
  versions: string[];
  recordTypes: string[];
  /** Error and diagnostic codes. Their messages can hold a project's path, so they are left out. */
  problems: { code: string; count: number }[];
  /** The side files that cannot be read, by their names less any id. */
  sideFiles: { name: string; code: string; count: number }[];
}

/** What `survey` takes. */
interface SurveyOptions {
  /** Every reader that is being surveyed, so that the sessions of a shared root are counted once. */
  set: ReaderSet;
  /** Shown as `~`, since it holds the person's name. */
  home: string;
  /** How many of the newest sessions to read. */
  limit: number;
  signal: AbortSignal;
}

/** Lists a store and reads the ends of its newest sessions. */
export async function survey(reader: Reader, { set, home, limit, signal }: SurveyOptions): Promise<Survey> {
  const { source } = reader;
  const [versions, types] = [namesLike(VERSION), namesLike(TYPE)];
  const observe: Observer = ({ version, type }) => {
    versions.add(version);
    types.add(type);
  };
  const counts = new Map<string, number>();
  const note = (code: string, count = 1) => void counts.set(code, (counts.get(code) ?? 0) + count);

  async function sample(id: string): Promise<void> {
    const session = await source.open(id, { signal, observe });
    await session.plan({ signal, note });
    const walk = session.walk({ signal, observe });
    for await (const _ of walk) if (walk.bytes >= SAMPLE_BYTES) break;
    for (const { code, count } of walk.diagnostics) note(code, count);
    if (walk.branch === 'unverified') note('unverified_branch');
  }

  const { sessions, problems } = await set.sessionsOf(reader, { limit: Infinity, signal });
  for (const { code, sideFile } of problems) if (!sideFile) note(code);
  for (const { problem } of sessions.slice(limit)) if (problem) note(problem);
  let read = 0;
  // One that is listed with a problem is opened too: its version may be the reason.
  for (const { id } of sessions.slice(0, limit)) {
    try {
      await sample(id);
      read++;
    } catch (error) {
      if (!(error instanceof HistoryError)) throw error;
      note(error.code);
    }
  }

  return {
    provider: source.provider,
    name: source.name,
    roots: source.roots.map((root) => ({
      path: `${root}${sep}`.startsWith(home + sep) ? `~${root.slice(home.length)}` : root,
      exists: existsSync(root),
    })),
    sessions: sessions.length,
    read,
    versions: versions.sorted(),
    recordTypes: types.sorted(),
    problems: Array.from(counts, ([code, count]) => ({ code, count })),
    // Subagents have side files of their own, and only cards read a register of processes.
    sideFiles: sideFilesIn([
      await set.sessionsOf(reader, { limit: Infinity, subagents: true, signal }),
      await set.sessionsOf(reader, { limit, latest: true, signal }),
    ]),
  };
}

/** Counts some listings' problems with side files, each once. */
function sideFilesIn(pages: SessionPage[]): Survey['sideFiles'] {
  const byMessage = new Map(pages.flatMap(({ problems }) => problems).map((problem) => [problem.message, problem]));
  const found: Survey['sideFiles'] = [];
  for (const { code, sideFile } of byMessage.values()) {
    if (!sideFile) continue;
    const name = FIXED_NAME.test(sideFile) ? sideFile : `*${ENDING.exec(sideFile)?.[0] ?? ''}`;
    const known = found.find((each) => each.name === name && each.code === code);
    if (known) known.count++;
    else found.push({ name, code, count: 1 });
  }
  return found;
}

/** A bounded set of the untrusted values that have a certain shape. */
function namesLike(shape: RegExp) {
  const names = new Set<string>();
  return {
    add(value: unknown): void {
      if (value === undefined || value === null) return;
      const name = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
      if (!names.has(name)) names.add(names.size < MAX_NAMES && shape.test(name) ? name : WITHHELD);
    },
    sorted: () => [...names].sort(),
  };
}
