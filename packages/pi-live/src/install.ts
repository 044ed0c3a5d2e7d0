import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { HistoryError } from '@turntail/core';
import { quote } from '@turntail/core/provider';
import { SIGNATURE } from './signature.ts';
import { inspect, isPrivateFolder, reclaim, socketFolder, socketPath } from './socket-file.ts';

/** Pi loads `.js` and `.ts` files from here, and no `.mjs`. */
const extensionPath = (agentFolder: string): string => resolve(agentFolder, 'extensions', 'turntail-live.js');

/**
 * Copies the extension into a Pi agent folder, replacing an earlier copy and nothing else, and gives its path.
 * A Pi that is running loads it on `/reload`. A bundled host passes `built`, its copy of this package's `dist/extension.js`.
 */
export function installExtension(agentFolder: string, built?: string | URL): Promise<string> {
  return inAgentFolder(agentFolder, async () => {
    if (process.platform === 'win32') {
      throw new HistoryError('invalid_argument', 'The extension needs Unix sockets. On Windows, run Pi under WSL.');
    }
    if (!socketPath(resolve(agentFolder), '')) {
      throw new HistoryError(
        'invalid_argument',
        `${quote(agentFolder)} is too long a path to hold a socket. Point PI_CODING_AGENT_DIR at a shorter link to it.`,
      );
    }
    const path = extensionPath(agentFolder);
    await isInstalled(path);
    const code = await readExtension(built);
    await mkdir(dirname(path), { recursive: true });
    // A Pi that starts meanwhile must not load half a file.
    const draft = `${path}.${randomUUID()}`;
    try {
      await writeFile(draft, code, { flag: 'wx' });
      await rename(draft, path);
    } finally {
      await rm(draft, { force: true });
    }
    return path;
  });
}

/** Removes the extension and its dead sockets, and gives the path that it had, or undefined if it was not installed. */
export function removeExtension(agentFolder: string): Promise<string | undefined> {
  return inAgentFolder(agentFolder, async () => {
    const path = extensionPath(agentFolder);
    const wasInstalled = await isInstalled(path);
    if (wasInstalled) await rm(path);
    const sockets = socketFolder(resolve(agentFolder));
    if (isPrivateFolder(sockets)) {
      for (const name of await readdir(sockets)) await reclaim(join(sockets, name));
      if ((await readdir(sockets)).length === 0) await rmdir(sockets);
    }
    return wasInstalled ? path : undefined;
  });
}

/** The extension's code, which lies beside this module unless a bundler has moved the module. */
async function readExtension(built?: string | URL): Promise<Buffer> {
  try {
    return await readFile(built ?? new URL('../dist/extension.js', import.meta.url));
  } catch (cause) {
    throw new HistoryError(
      'not_found',
      "The extension's code could not be read. A bundle must ship dist/extension.js of @turntail/pi-live, and pass its path to installExtension.",
      { cause },
    );
  }
}

/** Throws if somebody else's file is in the extension's place. */
async function isInstalled(path: string): Promise<boolean> {
  const stats = inspect(path);
  if (!stats) return false;
  if (stats.isFile() && (await readFile(path, 'utf8')).startsWith(SIGNATURE)) return true;
  throw new HistoryError(
    'access_denied',
    `${quote(path)} is not Turntail's, so it was left alone. Move it away first.`,
  );
}

async function inAgentFolder<T>(folder: string, change: () => Promise<T>): Promise<T> {
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
    throw new HistoryError('not_found', `There is no folder ${quote(folder)}. Run Pi once, or name its agent folder.`);
  }
  try {
    return await change();
  } catch (cause) {
    if (!(cause instanceof Error && 'syscall' in cause)) throw cause;
    throw new HistoryError('access_denied', `${quote(folder)} could not be changed: ${cause.message}`, { cause });
  }
}
