import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import type { Server } from 'node:net';
import { dirname, join } from 'node:path';
import { identifySocket, inspect, isPrivateFolder, reclaim } from '../socket-file.ts';

/** Listens on a private socket, or throws why not. It gives the function that stops listening and removes the file. */
export async function listenPrivately(server: Server, path: string): Promise<() => void> {
  const folder = dirname(path);
  if (!inspect(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!isPrivateFolder(folder)) throw new Error(`${folder} must be a folder of your own, with mode 700.`);
  await reclaim(path);

  // Node removes the name that it bound on closing, whoever has it by then. So it binds a throwaway name, and a link,
  // which replaces nothing, publishes the socket once its mode is right.
  const draft = join(folder, `${randomBytes(8).toString('hex')}.new`);
  await once(server.listen(draft), 'listening');
  try {
    chmodSync(draft, 0o600);
    linkSync(draft, path);
  } catch (error) {
    server.close();
    if (!inspect(path)) throw error;
    throw new Error(`Another Pi has this session open, or ${path} is not ours to replace.`);
  } finally {
    rmSync(draft, { force: true });
  }

  const identity = identifySocket(path);
  function stop(): void {
    process.off('exit', stop);
    if (identity && identifySocket(path) === identity) rmSync(path, { force: true });
    server.close();
  }
  process.on('exit', stop);
  return stop;
}
