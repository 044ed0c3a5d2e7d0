import { basename, dirname, extname, join } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { defineSqliteReader, selectStamps } from '@turntail/sqlite';
import { describe, findConversation } from './conversation.ts';
import { parts } from './entries.ts';
import { QUERIES } from './queries.ts';
import { spend } from './spend.ts';

/** The folders of the command line, the desktop app and the editor. */
const FOLDERS = ['antigravity-cli', 'antigravity', 'antigravity-ide'];
const ENDINGS = ['.db', '.pb'];
const ENCRYPTED = 'is in the encrypted form that Antigravity used before 1.0.4. Open it in Antigravity itself.';

/** A reader of Antigravity's conversations, under `antigravity-cli`, `antigravity` and `antigravity-ide` in `~/.gemini`. */
export const antigravity: (options?: ReaderOptions) => Reader = defineSqliteReader({
  id: 'antigravity',
  name: 'Antigravity',
  aliases: ['agy'],
  roots: ({ home }) => FOLDERS.map((folder) => join(home, '.gemini', folder)),
  topFolders: ['conversations', 'annotations', 'brain'],
  // The desktop app and the editor have no such command.
  resume: (id, [path = '']) =>
    basename(dirname(dirname(path))) === FOLDERS[0] ? ['agy', '--conversation', id] : undefined,
  locate(root, { id, folders }) {
    const folder = join(root, 'conversations');
    if (id !== undefined) return ENDINGS.map((ending) => join(folder, id + ending));
    const files = folders(folder).filter(({ name, isFolder }) => !isFolder && ENDINGS.includes(extname(name)));
    return files.map(({ name }) => join(folder, name));
  },
  identify: (path) => basename(path, path.endsWith('.pb') ? '.pb' : '.db'),
  unsupported: (path) => (path.endsWith('.pb') ? ENCRYPTED : undefined),
  find: findConversation,
  describe,
  open: (source) => ({
    stamps: (snapshot, floor, ceiling) => selectStamps(snapshot, QUERIES.stamps, floor, ceiling),
    parts: (scan, from) => parts(source, from.at, scan),
    async approval(scan) {
      const step = await source.database.read(scan, (snapshot) => snapshot.row(QUERIES.awaitingApproval));
      return step && { id: `${step.at} ${step.created}` };
    },
    spend: (scan) => spend(source.database, source.id, scan),
  }),
});
