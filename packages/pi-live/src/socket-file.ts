// Where the sockets lie, and which of them can be trusted. Only their owner can reach them: that is the authentication.
import { createHash } from 'node:crypto';
import { lstatSync, rmSync, type Stats } from 'node:fs';
import { connect } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expandHome } from '@turntail/core/provider';

/** macOS allows 103 bytes and Linux 107. Node cuts a longer path short, which would name some other file. */
const MAX_PATH_BYTES = 103;

/** Pi's agent folder: `$PI_CODING_AGENT_DIR`, or `~/.pi/agent`. */
export function defaultAgentFolder(env: NodeJS.ProcessEnv = process.env, home = homedir()): string {
  return resolve(expandHome(env.PI_CODING_AGENT_DIR || join(home, '.pi', 'agent'), home));
}

/** The private folder of an agent folder's sockets. */
export const socketFolder = (agentFolder: string): string => join(agentFolder, 'turntail-live');

/** A session's socket, or undefined if its path would be too long for one. */
export function socketPath(agentFolder: string, session: string): string | undefined {
  const name = createHash('sha256').update(session).digest('hex').slice(0, 16);
  const path = join(socketFolder(agentFolder), `${name}.sock`);
  return Buffer.byteLength(path) <= MAX_PATH_BYTES ? path : undefined;
}

/** What is at a path, without following a link. */
export function inspect(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

const isPrivate = ({ uid, mode }: Stats): boolean => uid === process.getuid?.() && (mode & 0o077) === 0;

/** Whether this is a real folder that only we can enter. */
export function isPrivateFolder(path: string): boolean {
  const stats = inspect(path);
  return stats?.isDirectory() === true && isPrivate(stats);
}

/** Names the socket at a path, if it is private and in a private folder. Inodes are reused, so its time counts too. */
export function identifySocket(path: string): string | undefined {
  const stats = inspect(path);
  const isOurs = stats?.isSocket() && isPrivate(stats) && isPrivateFolder(dirname(path));
  return stats && isOurs ? `${stats.dev} ${stats.ino} ${stats.mtimeMs}` : undefined;
}

/** Removes a socket of ours that nobody listens on, as a killed Pi leaves. Anything else is left alone. */
export async function reclaim(path: string): Promise<void> {
  const identity = identifySocket(path);
  if (!identity) return;
  const isDead = await new Promise<boolean>((settle) => {
    const probe = connect(path, () => probe.destroy());
    probe.on('error', ({ code }: NodeJS.ErrnoException) => settle(code === 'ECONNREFUSED'));
    probe.on('close', () => settle(false));
  });
  if (isDead && identifySocket(path) === identity) rmSync(path, { force: true });
}
