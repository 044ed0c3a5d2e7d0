import { join, resolve } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Folders, mayExist, statOf } from '@turntail/core/jsonl';
import { type Place, quote, type Scan } from '@turntail/core/provider';

/** Builds other than releases add their channel to the name. */
const DATABASE = /^opencode(-.+)?\.db$/;
/** Where releases from before the database kept their sessions. */
const LOOSE_FOLDERS = ['storage/session', 'project'];

/** The data folder, or the one database that `OPENCODE_DB` names. */
export function roots({ home, env }: Place): string[] {
  const folder = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode');
  return [env.OPENCODE_DB ? resolve(folder, env.OPENCODE_DB) : folder];
}

/** The databases at a root, which is a data folder or a database. The release's comes first. */
export function locate(root: string, { folders, report }: { folders: Folders; report: Scan['report'] }): string[] {
  const isDatabase = statOf(root)?.isFile();
  const names = isDatabase ? [] : folders(root).map(({ name }) => name);
  const inFolder = names.filter((name) => DATABASE.test(name)).map((name) => join(root, name));
  const paths = isDatabase ? [root] : inFolder.sort().reverse();

  if (names.length && !paths.length && LOOSE_FOLDERS.some((folder) => mayExist(join(root, folder)))) {
    const advice = 'Start a current OpenCode once, which imports them into opencode.db.';
    const message = `${quote(root)} keeps its sessions as loose JSON files, which are not supported. ${advice}`;
    report(new HistoryError('unsupported_format', message));
  }
  // An empty file is about to be put in WAL mode, and OpenCode 1.x exits if anyone has a lock on it just then.
  return paths.filter((path) => statOf(path)?.size !== 0);
}
