// An older chat does not name its directory. Its workspace's own database lists it, and `workspace.json` has the folder.
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { HistoryError } from '@turntail/core';
import { isPlainName, mayExist, SideFiles } from '@turntail/core/jsonl';
import { type Description, parseJson, type Scan } from '@turntail/core/provider';
import { flag, loose, reading, text } from '@turntail/fields';
import { type Database, type Databases, lastWrittenAt, type SessionSource } from '@turntail/sqlite';
import * as z from 'zod/mini';
import type { Chat } from './sessions.ts';

/** What an index of chats says of one. */
interface Indexed {
  workspace?: string;
  isArchived?: boolean;
}

/** The indexes that one reader has read. */
interface Known {
  chats: Map<string, Indexed>;
  /** When each database had last been written, as of its reading. */
  readAt: Map<string, number>;
}

const Index = z.object({
  allComposers: z.array(
    loose(
      z.object({ composerId: z.string(), isArchived: flag, workspaceIdentifier: loose(z.object({ id: z.string() })) }),
    ),
  ),
});
/** A workspace of several folders has no `folder`. */
const Workspace = z.object({ folder: text });

const knownTo = new WeakMap<Databases, Known>();

/** The directory of a chat that names none, and whether an older index has it as archived. */
export async function placeOf(
  chat: Chat,
  source: SessionSource<Chat>,
  scan: Scan,
): Promise<Pick<Description, 'cwd' | 'archived' | 'sideFileErrors'>> {
  const storage = join(dirname(source.database.path), '..', 'workspaceStorage');
  const { workspace, isArchived }: Indexed = chat.workspace ? chat : await lookUp(storage, source, scan);
  const file = workspace && isPlainName(workspace) ? join(storage, workspace, 'workspace.json') : undefined;
  const sideFiles = new SideFiles(source.databases.files);
  const folder = file && sideFiles.read(file, reading(Workspace))?.folder;
  const sideFileErrors = [...sideFiles.errors.values()];
  return { cwd: pathOf(folder) ?? chat.repository, archived: chat.archived || isArchived, sideFileErrors };
}

/** The path in a folder's URL. A remote folder has another scheme, and its path is that of the other machine. */
function pathOf(folder: string | undefined): string | undefined {
  try {
    const { protocol, host, pathname } = new URL(folder ?? '');
    const windows = /^\/[a-z](:|%3a)/i.test(pathname) || (protocol === 'file:' && host !== '');
    return fileURLToPath(protocol === 'file:' ? (folder ?? '') : `file://${pathname}`, { windows });
  } catch {
    return undefined;
  }
}

/** Reads the indexes that have changed, until one has the chat. A chat never moves to another workspace. */
async function lookUp(storage: string, { id, database, databases }: SessionSource<Chat>, scan: Scan): Promise<Indexed> {
  const known: Known = knownTo.get(databases) ?? { chats: new Map(), readAt: new Map() };
  knownTo.set(databases, known);
  if (!known.chats.get(id)?.workspace) await readIndex(known, database, 'composer.composerHeaders', undefined, scan);
  for (const { name } of known.chats.get(id)?.workspace ? [] : databases.files.list(storage, scan)) {
    const path = join(storage, name, 'state.vscdb');
    if (mayExist(path)) await readIndex(known, databases.at(path), 'composer.composerData', name, scan);
    if (known.chats.get(id)?.workspace) break;
  }
  return known.chats.get(id) ?? {};
}

async function readIndex(known: Known, database: Database, key: string, workspace: string | undefined, scan: Scan) {
  const writtenAt = lastWrittenAt(database.path);
  if (known.readAt.get(database.path) === writtenAt) return;
  try {
    const row = await database.read(scan, (snapshot) =>
      snapshot.row(`SELECT ${snapshot.bounded(['value', 'CAST(value AS TEXT)'])} FROM ItemTable WHERE key = ?`, key),
    );
    for (const head of Index.safeParse(parseJson(row?.value)).data?.allComposers ?? []) {
      if (head)
        known.chats.set(head.composerId, {
          workspace: head.workspaceIdentifier?.id ?? workspace,
          isArchived: head.isArchived,
        });
    }
    known.readAt.set(database.path, writtenAt);
  } catch (error) {
    // A chat can be read without its directory.
    if (!(error instanceof HistoryError)) throw error;
    scan.report(error);
  }
}
