import { join } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { appDataFolders } from '@turntail/core/provider';
import { defineSqliteReader } from '@turntail/sqlite';
import { type Chat, children, find, list, sessionStamps } from './sessions.ts';
import { describe, open } from './transcript.ts';

/**
 * A reader of the chats in Cursor's editor. A root is its `User` folder. The same database holds the login, so keys are
 * only ever asked for by name.
 */
export const cursorEditor: (options?: ReaderOptions) => Reader = defineSqliteReader<Chat>({
  id: 'cursor-editor',
  name: "Cursor's editor",
  aliases: ['cursoride'],
  // A chat can also have a transcript under `~/.cursor`, which has no ids, times or outcomes.
  supersedes: 'cursor',
  roots: (place) => appDataFolders(place).map((folder) => join(folder, 'Cursor', 'User')),
  topFolders: ['globalStorage', 'workspaceStorage'],
  locate: (root) => [join(root, 'globalStorage', 'state.vscdb')],
  list,
  children,
  find,
  sessionStamps,
  describe,
  open,
});
