import { resolve } from 'node:path';
import { filesUnder, statOf, statOrReport } from '@turntail/core/jsonl';
import {
  type Description,
  inDirectory,
  type Scan,
  type Settings,
  type Store,
  type Transcript,
} from '@turntail/core/provider';
import { createZstdMemory } from '@turntail/core/zstd';
import { describe, isBlank, openSession, readFacts } from './facts.ts';
import { archivedIn, logIn, sessionFolders, workspaceOf } from './locate.ts';
import type { Access } from './log.ts';
import { openTranscript } from './transcript.ts';

/** The sessions under a reader's roots. */
export function connect(settings: Settings): Store {
  const { recordBytes } = settings.bounds;
  const files = filesUnder(settings.confinedTo);
  const access: Access = { files, recordBytes, memory: createZstdMemory(recordBytes) };

  async function* logs(query: { id?: string; cwd?: string }, scan: Scan): AsyncGenerator<{ id: string; path: string }> {
    for (const root of settings.roots) {
      for (const { id, folder } of sessionFolders(root, query, files, scan)) {
        await scan.pause();
        const path = logIn(folder, files, scan);
        if (path) yield { id, path };
      }
    }
  }

  async function describeLog(id: string, path: string, scan: Scan): Promise<Description | undefined> {
    const session = await openSession(path, access, scan);
    const facts = await readFacts(session.log, scan);
    return isBlank(session, facts) ? undefined : describe(id, session, facts, archivedIn(workspaceOf(path), files));
  }

  return {
    async *list({ cwd }, scan) {
      for await (const { id, path } of logs({ cwd }, scan)) {
        const stats = statOrReport(path, scan);
        if (stats) yield { key: id, updatedAt: stats.mtimeMs, describe: () => describeLog(id, path, scan) };
      }
    },
    async open(target, scan) {
      if ('path' in target) {
        const path = resolve(target.path);
        return statOf(path) && openTranscript({ path }, { ...access, files: filesUnder() }, settings, scan);
      }
      let elsewhere: Transcript | undefined;
      for await (const log of logs({ id: target.id }, scan)) {
        const transcript = await openTranscript(log, access, settings, scan);
        if (!target.cwd || inDirectory((await transcript.describe(scan)).cwd, target.cwd)) return transcript;
        elsewhere ??= transcript;
      }
      return elsewhere;
    },
    close: access.memory.texts.clear,
  };
}
